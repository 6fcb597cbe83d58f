# Sourced by the other scripts, with $root set. Makes .venv on first use, and again when the pins change.
# Everything here prints to stderr, so that a command's own output stays clean.
venv=$root/.venv

install_packages() {
    as_root=
    [ "$(id -u)" = 0 ] || as_root="sudo -n"
    if $as_root apt-get --version >/dev/null 2>&1; then
        echo "Installing $*" >&2
        $as_root apt-get update -qq >&2 || true
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2 && return
    fi
    echo "Some system packages are missing. On Debian or Ubuntu, run:" >&2
    echo "    sudo apt-get install $*" >&2
    return 1
}

find_python() {
    for candidate in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11 python; do
        "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo "$candidate" && return
    done
    echo "calab needs Python 3.11 or newer. Install it, or name it in \$PYTHON." >&2
    return 1
}

pins=$( (echo "$root"; cat "$root/requirements.txt" "$root/pyproject.toml") | cksum)
if [ "$pins" != "$(cat "$venv/pins" 2>/dev/null)" ]; then
    echo "Setting up $venv (once)" >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        "$python" -c 'import ensurepip' 2>/dev/null ||
            install_packages "$("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')"
        "$python" -m venv --clear "$venv" >&2
    fi
    "$venv/bin/python" -m pip install -q -r "$root/requirements.txt" >&2
    "$venv/bin/python" -m pip install -q --no-deps --no-build-isolation -e "$root" >&2
    "$venv/bin/python" -m compileall -q "$root/calab" >&2
    missing=$("$venv/bin/python" -P -c 'from calab.gui.system import missing_packages; print(*missing_packages())')
    # Only the window needs these, so a headless run goes on without them.
    [ -z "$missing" ] || install_packages $missing || true
    echo "$pins" >"$venv/pins"
fi
