# Sets the variables and functions that `deb` and `dist` share. Both take the arguments PROGRAM FOLDER.
# shellcheck shell=bash disable=SC2034
umask 022

here=$(realpath "$(dirname "$0")")
program=$(realpath "$1")
mkdir -p "$2"
output=$(realpath "$2")
read -r _ version toolkit <<<"$("$program" --version)"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A fixed date makes the build reproducible: the same program gives the same package.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(stat -c %Y "$program")}
export SOURCE_DATE_EPOCH

# stage FOLDER PREFIX: installs divvy into the folder, and strips the program.
stage() {
    "$here/install" "$program" "$1" "$2"
    strip "$1/bin/divvy"
}

# Prints the Debian package that holds a file. dpkg may know /usr/lib as /lib.
package_of() {
    local path
    path=$(realpath "$1")
    { dpkg-query --search "$path" "${path#/usr}" 2>/dev/null || true; } |
        sed -E '/^diversion/d; s/: \/.*//' | grep -m1 .
}

# Prints the record of the conda package that holds a file, among the prefixes in CONDA_PREFIXES.
conda_record_of() {
    local path prefix prefixes
    path=$(realpath "$1")
    IFS=: read -ra prefixes <<<"${CONDA_PREFIXES:-}"
    for prefix in "${prefixes[@]}"; do
        [[ $path == "$prefix"/* ]] || continue
        grep -lF "\"${path#"$prefix"/}\"" "$prefix"/conda-meta/*.json | sed -n 1p
        return
    done
    return 1
}

# Prints the name of a conda package's licence, and any texts that came with the package.
conda_licence() {
    jq -r '"\(.name) \(.version) is under this licence: \(.license)\n"' "$1"
    local texts
    texts=$(jq -r .extracted_package_dir "$1")/info/licenses
    [[ ! -d $texts ]] || find "$texts" -type f -print0 | sort -z | xargs -0 cat
}

# copy_cuda_licence FILE: copies the licence of the CUDA runtime, if the program has GPU code. The
# licence is where NVIDIA's installer, conda, pip or a Debian package put it, unless CUDA_LICENCE names it.
copy_cuda_licence() {
    [[ $toolkit == *CUDA* ]] || return 0
    local folder licence package record
    while IFS= read -r folder; do
        [[ -f $folder/libcudart_static.a ]] || continue
        folder=$(realpath "$folder")
        record=$(conda_record_of "$folder/libcudart_static.a") && conda_licence "$record" >"$1" && return
        package=$(package_of "$folder/libcudart_static.a") || package=
        for licence in "${CUDA_LICENCE:-}" "/usr/share/doc/${package%%:*}/copyright" \
            "$folder"/{..,../../..}/{EULA.txt,LICENSE,*/*cuda_runtime*/licenses/License.txt}; do
            [[ -f $licence ]] && install -D -m 644 "$licence" "$1" && return
        done
    done < <(xargs -n1 <<<"${CUDA_LIBRARY_FLAGS:-}" | sed -n 's/^-L//p')
    echo "Cannot find the licence of the CUDA runtime: name its file in CUDA_LICENCE." >&2
    return 1
}
