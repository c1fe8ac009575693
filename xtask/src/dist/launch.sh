#!/bin/sh
# Starts the program for this machine. Claude Desktop on macOS drops the execute bit when it
# unpacks a bundle, so the manifest runs this through /bin/sh, and the bit is set again here.
set -eu

case "$(uname -s)" in
Darwin) system=apple-darwin ;;
*) system=unknown-linux-musl ;;
esac
processor=$(uname -m | sed s/arm64/aarch64/)
program="$(dirname "$0")/$processor-$system/memos-mcp"

if [ ! -f "$program" ]; then
	echo "This bundle has no memos-mcp for $processor-$system." >&2
	exit 1
fi
[ -x "$program" ] || chmod u+x "$program"
exec "$program" "$@"
