#!/usr/bin/env bash
# Builds the Python and TypeScript packages, installs each in an empty folder, and tests it there against the present build.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../scripts/setup.sh"
setup_python

work=$(mktemp -d)
# The usual store is now in the scratch folder too.
export PATH=$bin:$PATH MEMLACE_PATH=$work/store
unset MEMLACE_URL MEMLACE_TOKEN MEMLACE_NAMESPACE
trap 'memlace stop >/dev/null; rm -rf "$work"' EXIT
expect() { grep -qF -- "$1" <<<"$2" || fail "no \"$1\" in: $2"; }
npm_install() { npm install --no-audit --no-fund --loglevel error "$@"; }
# Prints the examples of a package's page that are in one language.
examples() { sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$root/clients/$1/README.md"; }

npm_in clients/typescript prepare
"$python/bin/python" "$root/scripts/client_types.py" "$bin/memlace" --check

# A repository of the working tree, since an install from git takes only what is committed.
mkdir "$work/repository"
(cd "$root" && git ls-files -z --cached --others --exclude-standard clients package.json .gitignore |
    xargs -0 cp --parents --target-directory "$work/repository")
git -C "$work/repository" init --quiet
git -C "$work/repository" add --all
git -C "$work/repository" -c user.name=test -c user.email=test@example.org commit --quiet --message "The packages"
url=git+file://$work/repository

mkdir "$work/python" && cd "$work/python"
"$python/bin/pip" wheel --quiet --no-deps "$work/repository/clients/python"
"$python/bin/pip" install --quiet --target installed memlace-*.whl
cp -R "$root/clients/python/tests" .
PYTHONPATH=installed "$python/bin/python" -m pytest -q -p no:cacheprovider tests
expect "allergic to peanuts" "$(PYTHONPATH=installed "$python/bin/python" "$root/clients/python/examples/langchain_chat.py")"

# This one has none of the extras.
python3 -m venv --without-pip bare
"$python/bin/pip" --python bare/bin/python install --quiet "$url#subdirectory=clients/python"
expect "Trondheim" "$(examples python python | bare/bin/python)"

mkdir "$work/typescript" && cd "$work/typescript"
echo '{"type": "module"}' >package.json
npm_install --ignore-scripts "./$(npm pack --loglevel error --ignore-scripts "$root/clients/typescript" | tail -n 1)" \
    "$root"/clients/typescript/node_modules/{ai,typescript,@types/node}
cp "$root"/clients/typescript/{test/*,examples/*} .
npx tsc --strict --module nodenext --target es2022 --skipLibCheck recall.test.ts
node --test --test-reporter dot recall.test.js
expect '"answer":"Bergen"' "$(node ai-sdk.mjs)"

mkdir "$work/from-git" && cd "$work/from-git"
echo '{}' >package.json
npm_install "$url"
examples typescript ts >example.mjs
expect "Trondheim" "$(node example.mjs)"
[ -f node_modules/memlace/clients/typescript/dist/ai.d.ts ] || fail "the package from git lacks its tools"
say "both packages work where they are installed"
