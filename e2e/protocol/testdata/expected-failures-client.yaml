# Conformance checks that the host is expected to fail as a client, and why.
client:
  # The host tries initialize first, since a server of both eras keeps a session only that way.
  - request-metadata:sep-2575-http-client-sends-version-header
  - request-metadata:sep-2575-client-populates-meta
  - request-metadata:sep-2575-client-sends-client-info

  # The call has a null that the tool's own schema forbids, so the host refuses it.
  - http-custom-headers:sep-2243-client-omit-null

  # The host flattens allOf at a schema's root, which model APIs refuse. It still checks calls against the original.
  - json-schema-2020-12-preservation:sep-2106-client-composition-keywords-preserved
