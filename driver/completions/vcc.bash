# Completes vcc's options by asking vcc, and anything else as a file.
_vcc() {
  # bash splits words at `=`, and replaces only the last piece.
  local line=${COMP_LINE:0:COMP_POINT}
  local word=${line##*[[:space:]]} candidate
  local kept=${word%"$2"}
  COMPREPLY=()
  [[ $word == -* ]] || return 0
  while IFS=$'\t' read -r candidate _; do
    COMPREPLY+=("${candidate#"$kept"}")
  done < <("$1" --autocomplete="$word" 2> /dev/null)
  if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *= ]]; then compopt -o nospace; fi
}
complete -o default -F _vcc vcc
