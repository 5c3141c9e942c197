seq -f 'sack %g' 40 | fzf --border --no-scrollbar --bind ctrl-t:toggle-preview \
  --preview-window border-left --preview 'echo barley,millet,sorghum,oats,rye,spelt,maize'
