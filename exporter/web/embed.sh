#!/bin/bash
# Prints the table of files.h, with the files that are named.
set -euo pipefail

echo '#include "exporter/web/files.h"'
echo 'const vkp_web_file vkp_web_files[] = {'
for file; do
    path=/web/${file##*/}
    case $file in
    */index.html) type=text/html path=/ ;;
    *.css) type=text/css ;;
    *.js) type=text/javascript ;;
    *.svg) type=image/svg+xml ;;
    *)
        echo "embed.sh: $file has no known content type" >&2
        exit 1
        ;;
    esac
    echo "{\"$path\", \"$type; charset=utf-8\","
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    echo ", $(wc -c <"$file")},"
done
echo '{0}};'
