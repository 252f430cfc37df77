#compdef reckon
_reckon() {
  local -a lines candidates
  local line word
  lines=("${(@f)$(${~${(Q)words[1]}} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P '-[^=]#='
    _files
    return
  fi
  for line in $lines[2,-1]; do
    word=${line%% *}
    line=${line#$word}
    candidates+=("${word//:/\\:}${line/# /:}")
  done
  _describe reckon candidates
}
# As a file on fpath this is the function's own body.
if [[ $funcstack[1] == _reckon ]]; then _reckon "$@"; else compdef _reckon reckon; fi
