# Conformance scenarios that the host is expected to fail in revision 2026-07-28, and why.
server:
  # Looks for an unprefixed name in the list, where every mounted tool is TYPE__NAME.
  - json-schema-2020-12
