// Package cgroup bounds the memory, processes and CPU of a desktop on this machine, through cgroup v2.
package cgroup
