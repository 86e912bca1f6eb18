#!/bin/sh
# Runs dimbound as the owner of the working directory, so that it can write there and its files belong to that user.
set -eu

if [ "$(id -u)" != 0 ]; then
    exec dimbound "$@"
fi

user=$(stat -c %u .)
group=$(stat -c %g .)
chown -R "$user:$group" "$HOME"
exec setpriv --reuid "$user" --regid "$group" --clear-groups --no-new-privs dimbound "$@"
