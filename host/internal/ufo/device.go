package ufo

import (
	"math"
	"net"
	"os"
	"runtime"

	"github.com/deskhost/deskhost/internal/version"
)

// systemInfo describes the host's machine, in the form from which UFO's planner picks a device.
type systemInfo struct {
	DeviceID      string            `json:"device_id"`
	Platform      string            `json:"platform"`
	OSVersion     string            `json:"os_version"`
	CPUs          int               `json:"cpu_count"`
	MemoryGB      float64           `json:"memory_total_gb"`
	Hostname      string            `json:"hostname"`
	IP            string            `json:"ip_address"`
	Features      []string          `json:"supported_features"`
	PlatformType  string            `json:"platform_type"`
	SchemaVersion string            `json:"schema_version"`
	Custom        map[string]string `json:"custom_metadata"`
}

// describeDevice takes the address of this end of the connection.
func describeDevice(clientID, platform, local string) systemInfo {
	release, memory := kernel()
	apps := "linux_apps"
	if runtime.GOOS == "windows" && platform == "windows" {
		apps = "windows_apps"
	}
	info := systemInfo{
		DeviceID: clientID, Platform: platform, OSVersion: release,
		CPUs: runtime.NumCPU(), MemoryGB: math.Round(float64(memory)/(1<<30)*100) / 100,
		Features: []string{"gui", "cli", "file_system", apps}, PlatformType: "computer", SchemaVersion: "1.0",
		Custom: map[string]string{"client": "deskhost", "client_version": version.Number},
	}
	info.Hostname, _ = os.Hostname()
	info.IP, _, _ = net.SplitHostPort(local)
	return info
}
