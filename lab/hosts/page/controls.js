// What the lab does to any terminal that has a probe, in its own page or in an app's.
globalThis.ptyscopeControls = (terminal, probe) => {
  const frame = () => new Promise((done) => (requestAnimationFrame(done), setTimeout(done, 100)));
  const scrollbar = () => (terminal.options.scrollback ? (terminal._core.viewport?.scrollBarWidth ?? 14) : 0);
  return {
    probe,
    observe: () => probe?.observe(),
    look: () => probe.look(),
    setCovered: (isCovered) => probe.setCovered(isCovered),
    /** False if it takes a click, as WebKit asks for in a frame from another origin. */
    focus() {
      terminal.focus();
      return window === top || (document.hasFocus() && terminal.element.contains(document.activeElement));
    },
    /** As an input method does. */
    insert(text) {
      document.execCommand('insertText', false, text);
    },
    paste(text) {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      const event = new ClipboardEvent('paste', { bubbles: true, cancelable: true });
      document.activeElement.dispatchEvent(Object.defineProperty(event, 'clipboardData', { value: clipboardData }));
    },
    /** Turn the wheel over the middle of the screen: up for a negative number. */
    wheel(notches) {
      const screen = terminal.element.querySelector('.xterm-screen');
      const { x, y, width, height } = screen.getBoundingClientRect();
      const notch = { deltaY: 120 * Math.sign(notches), clientX: x + width / 2, clientY: y + height / 2 };
      for (let n = 0; n < Math.abs(notches); n++) screen.dispatchEvent(new WheelEvent('wheel', { ...notch, bubbles: true, cancelable: true }));
    },
    cursorRow() {
      const buffer = terminal.buffer.active;
      return buffer.getLine(buffer.baseY + buffer.cursorY).translateToString(true);
    },
    scroll(where) {
      const { baseY } = terminal.buffer.active;
      probe?.countScroll();
      terminal.scrollToLine({ top: 0, mid: baseY >> 1, bottom: baseY }[where]);
    },
    /** As a resize does. Clearing the texture atlas would break a terminal that shares it. */
    async redraw() {
      terminal._core._renderService.clear();
      terminal.refresh(0, terminal.rows - 1);
      await frame();
      await frame();
    },
    /** By how many pixels the container must grow for the terminal to fit this size, and a cell's size. */
    async shortOf(columns, rows) {
      await frame();
      const { container, cell } = probe.look();
      const wider = (columns + 0.5) * cell.width + scrollbar() - container.width;
      return [wider, (rows + 0.5) * cell.height - container.height, cell.width, cell.height];
    },
    /** False while a fit may be due. */
    fits() {
      const { container, cell, screen, visible } = probe.look();
      if (!visible || !cell) return true;
      const spare = [(container.width - scrollbar() - screen.width) / cell.width, (container.height - screen.height) / cell.height];
      return spare[0] > -2 && spare[0] < 2 && spare[1] > -0.2 && spare[1] < 2;
    },
  };
};
