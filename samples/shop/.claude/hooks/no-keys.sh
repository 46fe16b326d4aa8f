#!/bin/sh
# Refuses to write a private key into the repository.
if grep -q 'PRIVATE KEY-----'; then
  echo 'no-keys: private keys belong in the vault' >&2
  exit 2
fi
