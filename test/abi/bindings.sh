# shellcheck shell=bash
# Runs a program on our containers, and proves from the dynamic linker's log that it did.

# Usage: with_ucshim LIBUCSHIM WORK_FOLDER PROGRAM [ARGUMENT...]
with_ucshim() {
    LD_PRELOAD=$(realpath "$1") LD_BIND_NOW=1 LD_DEBUG=bindings LD_DEBUG_OUTPUT=$2/bindings "${@:3}"
}

# Usage: require_ours_were_bound LIBUCSHIM WORK_FOLDER PROGRAM
# Every container symbol that the program imports was bound to us, and we looked up none of
# stock's, as we would have to in order to pass a call on.
require_ours_were_bound() {
    local library program=$3 families='ucs_\(arbiter\|frag_list\|conn_match\)_[a-z_]*'
    library=$(realpath "$1")
    cat "$2"/bindings.* >"$2/log"

    nm --dynamic --undefined-only "$program" | grep -o "$families" | sort -u >"$2/imported"
    grep -F "binding file $program [0] to $library [0]" "$2/log" | grep -o "$families" |
        sort -u >"$2/bound"
    if ! diff "$2/imported" "$2/bound" >&2; then
        echo "the symbols above were not bound to $library" >&2
        return 1
    fi
    if grep " to [^ ]*/libucs\.so[^ ]* .*$families" "$2/log" >&2; then
        echo "the symbols above were bound to stock's" >&2
        return 1
    fi
    echo "all $(wc -l <"$2/bound") container symbols were bound to $library"
}
