// Package job holds a process of Windows together with all that it starts, in a job object.
package job
