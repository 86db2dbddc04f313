// Package team tests a host that several tokens share: their rights and limits, secrets, approvals and back-pressure.
package team
