// Gives an xterm.js terminal the cell widths of a Unicode version. Loads in Node and in a page.
// `runs` is ptyscope's table, for versions that xterm.js has no add-on for.
globalThis.useWidths = (terminal, version, [starts, widths], Unicode11Addon) => {
  if (version === '11' && Unicode11Addon) {
    terminal.loadAddon(new Unicode11Addon());
  } else if (version !== '6') {
    const wcwidth = (code) => {
      let [low, high] = [0, starts.length];
      while (high - low > 1) {
        const middle = (low + high) >> 1;
        [low, high] = starts[middle] <= code ? [middle, high] : [low, middle];
      }
      return widths[low];
    };
    // A character's properties are its width above one bit that says it joins the cell before.
    const charProperties = (code, before) => {
      const width = wcwidth(code);
      return width === 0 && before & 6 ? (before & 6) | 1 : width << 1;
    };
    terminal.unicode.register({ version, wcwidth, charProperties });
  }
  terminal.unicode.activeVersion = version;
};
