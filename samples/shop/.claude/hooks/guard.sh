#!/bin/sh
# Refuses what the team has agreed that an agent must not do.
call=$(cat)

refuse() {
  if printf '%s' "$call" | grep -Eq -e "$1"; then
    echo "guard: $2" >&2
    exit 2
  fi
}

# Company laptops report to the policy service first.
if command -v shop-policy >/dev/null; then
  shop-policy check-in || exit 1
fi

refuse 'git push[^"]* (--force|-f)[ "]' 'force pushes are not allowed'
refuse 'git (reset --hard|clean -[a-z]*f)' 'this would discard uncommitted work'
refuse '@db\.example\.com' 'the production database is off limits'
refuse '"file_path": ?"[^"]*/\.github/workflows/' 'CI workflows are changed by people only'
echo 'guard: ok'
