// Package office tests the office plugins on a real LibreOffice, with the configuration of examples/office.hcl.
package office
