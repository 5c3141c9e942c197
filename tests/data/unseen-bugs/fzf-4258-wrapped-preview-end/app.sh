{ seq -f 'Step %g' 8; echo "Then $(seq -s ' ' -f 'stir%g' "$1") and serve"; } > recipe
echo recipe | fzf --preview 'cat {}' --preview-window wrap --bind ctrl-t:preview-bottom
