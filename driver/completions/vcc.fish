# Completes vcc's options by asking vcc, and anything else as a file.
complete --command vcc --condition 'string match --quiet -- "-*" (commandline --current-token)' \
    --arguments '(vcc --autocomplete=(commandline --current-token --cut-at-cursor))'
