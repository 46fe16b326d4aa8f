#!/bin/sh
# Tells the model when a release freeze is on.
cat >/dev/null
if command -v shop-policy >/dev/null; then
  shop-policy freeze-status
fi
