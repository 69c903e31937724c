#!/usr/bin/env bash
# usage: run.sh [SCALE]
# Times the CUDA and OpenMP versions on 1, 2, 4, 8 and 16 cores, or as many as there are. It needs
# only g++ and an idle machine; see docs/benchmarks.md in warpcc's repository.
set -eu -o pipefail
cd "$(dirname "$0")"
scale=${1:-1}
mapfile -t workloads <workloads
mapfile -t flags <openmp-flags

# The processors that we may use. The second threads of cores come last.
usable_processors() {
    local range processor siblings
    for range in $(taskset -cp $$ | sed 's/.*: //; s/,/ /g'); do
        for processor in $(seq "${range%-*}" "${range#*-}"); do
            siblings=/sys/devices/system/cpu/cpu$processor/topology/thread_siblings_list
            if [ -r "$siblings" ] && ! grep -q "^$processor\b" "$siblings"; then
                echo "second $processor"
            else
                echo "first $processor"
            fi
        done
    done | sort -k 1,1 -k 2,2n
}

# Prints lines of version, cores, workload and seconds.
measure() {
    local cores chosen version
    for cores in 1 2 4 8 16; do
        [ "$cores" -le "$(wc -l <processors)" ] || break
        chosen=$(head -n "$cores" processors | cut -d ' ' -f 2 | paste -s -d ,)
        for version in cuda openmp; do
            taskset -c "$chosen" "./$version-program" --scale "$scale" "${workloads[@]}" |
                sed "s/^/$version $cores /"
        done
    done
}

usable_processors >processors
grep -m 1 'model name' /proc/cpuinfo || true
echo "$(wc -l <processors) processors, of which $(grep -c second processors) are second threads"

rm -f ./*.o
xargs -n 1 -P "$(nproc)" g++ "${flags[@]}" -c <openmp-sources
g++ "${flags[@]}" ./*.o -o openmp-program

# Both versions must size themselves from the processors that they are given.
unset OMP_NUM_THREADS
export WARPCC_DEVICE=cpu WARPCC_CPU=native
measure >times

awk '
    !($2 in is_count) { is_count[$2]; counts[++columns] = $2 }
    !($3 in is_name) { is_name[$3]; names[++rows] = $3 }
    { seconds[$1, $2, $3] = $4 }

    function figure(kind, cores, name) {
        if (kind == "time") return 1000 * seconds["cuda", cores, name]
        if (kind == "ratio") return seconds["openmp", cores, name] / seconds["cuda", cores, name]
        return seconds[kind, 1, name] / seconds[kind, cores, name]
    }

    function table(title, kind,    row, column, value, logarithms) {
        printf "\n== %s\n%-15s", title, "cores"
        for (column = 1; column <= columns; ++column) printf "%10d", counts[column]
        for (row = 1; row <= rows; ++row) {
            printf "\n%-15s", names[row]
            for (column = 1; column <= columns; ++column) {
                value = figure(kind, counts[column], names[row])
                logarithms[column] += log(value)
                printf "%10.2f", value
            }
        }
        printf "\n%-15s", "geometric mean"
        for (column = 1; column <= columns; ++column)
            printf "%10.2f", exp(logarithms[column] / rows)
        printf "\n"
    }

    END {
        table("Our milliseconds", "time")
        table("Our speed-up over one core", "cuda")
        table("The speed-up of OpenMP over one core", "openmp")
        table("Our speed over that of OpenMP", "ratio")
    }' times
