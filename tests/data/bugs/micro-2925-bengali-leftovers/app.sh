if [ "$1" = bengali ]; then
  first='আমি বাংলায় গান গাই' second='তোমার নাম কী বলো'
else
  first='I sing in my own tongue' second='Tell me your name'
fi
printf '%s\n' 'Phrase book' "$first" "$second" 'Numbers' one two three four five six seven \
  eight nine ten eleven twelve > phrases.txt
mkdir config
exec micro -config-dir config -clipboard internal phrases.txt
