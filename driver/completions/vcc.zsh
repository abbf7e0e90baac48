#compdef vcc
# Completes vcc's options by asking vcc, and anything else as a file.
local -a lines
if [[ $PREFIX == -* ]]; then
  lines=(${(f)"$($words[1] --autocomplete=$PREFIX 2> /dev/null)"})
  lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
fi
if (( $#lines )); then
  _describe option lines -S ''
else
  compset -P '-[IL]' || compset -P '-*='
  _files
fi
