package config

import "runtime"

// defaultPlatform is what the host tells UFO that it is.
func defaultPlatform() string {
	if runtime.GOOS == "windows" {
		return "windows"
	}
	return "linux"
}

// Native is Default with the desktop that this system can offer. On Windows that is the
// user's own, which no configuration gets without asking for it.
func Native() *Config {
	c := Default()
	if runtime.GOOS == "windows" {
		c.Desktops = []Desktop{defaultDesktop("attach")}
	}
	return c
}
