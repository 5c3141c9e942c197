printf '%s\n' 'Seasons' '春はあたたかく夏はあつく秋はすずしく冬はさむい' \
  '-春はあたたかく夏はあつく秋はすずしく冬はさむい' 'The end' > seasons.txt
mkdir config
echo '{"Ctrl-t": "VSplit"}' > config/bindings.json
exec micro -config-dir config -clipboard internal seasons.txt
