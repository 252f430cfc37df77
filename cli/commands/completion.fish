# Completion of reckon for fish.
function __reckon_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    set -l lines ($program __complete $words[2..] "$typed" 2>/dev/null)
    if test "$lines[1]" = files
        __fish_complete_path (string replace -r '^-[^=]*=' '' -- "$typed")
    else if set -q lines[2]
        string replace ' ' \t -- $lines[2..]
    end
end
complete -c reckon -f -a '(__reckon_complete)'
