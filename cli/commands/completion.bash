# Completion of reckon for bash.
_reckon() {
  local line=${COMP_LINE:0:COMP_POINT} words=() piece i
  # bash also splits words at ":", "=" and "@", so join those pieces again.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    [[ $i != 0 && $line != [[:space:]]* ]] || words+=("")
    line=${line#"${line%%[![:space:]]*}"}
    piece=${line:0:${#COMP_WORDS[i]}}
    line=${line:${#piece}}
    words[-1]+=${piece//[\"\'\\]/}
  done
  # It replaces only its own idea of the word, which is $2.
  local kept=$((${#words[-1]} - ${#2})) offer word
  COMPREPLY=()
  {
    read -r offer
    while read -r word _; do COMPREPLY+=("${word:kept}"); done
  } < <("${1/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)
  [[ $offer != files ]] || compopt -o default
}
complete -F _reckon reckon
