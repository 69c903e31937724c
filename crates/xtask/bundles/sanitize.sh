#!/usr/bin/env bash
# Builds the planted faults with nvcc, runs each and its mended twin under the compute-sanitizer
# tool for its kind, and writes the verdicts to h100.txt.
set -u
cd "$(dirname "$0")" || exit

verdict() {
    local check=$1 log=$1.$2.${3:-faulty}.log tool
    case $check in
        memory) tool=memcheck ;;
        *) tool=${check}check ;;
    esac
    timeout -k 2 15 compute-sanitizer --tool "$tool" --report-api-errors no "./$check" "${@:2}" \
        >"$log" 2>&1
    local status=$?
    if grep -q 'SUMMARY: [1-9]' "$log"; then
        echo found
    elif [ $status -ge 124 ]; then
        echo hangs
    else
        echo silent
    fi
}

judge() {
    echo "$1 $2 $(verdict "$1" "$2") $(verdict "$1" "$2" mended)"
}
export -f verdict judge

checks=(memory race init sync)
printf '%s\n' "${checks[@]}" | xargs -P4 -I{} nvcc -arch=native -lineinfo -w {}.cu -o {} || exit
for check in "${checks[@]}"; do
    sed -n "s/^CASE(\([a-z_]*\)).*/$check \1/p" "$check.cu"
done | xargs -P"$(nproc)" -L1 bash -c 'judge "$@"' _ | sort | tee h100.txt
