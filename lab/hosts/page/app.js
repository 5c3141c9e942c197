// The lab's page: a small app with one terminal card. `ptyscopeReport` sends a message to the lab.
//
// A fit only proposes a size. The lab resizes the PTY, logs that, and sends the size back in line
// with the output, so the terminal takes both in the order of the log.
globalThis.startApp = async ({ title, options, unicode, widths, renderer, version, faults, debug, probeAddress }) => {
  const element = (id) => document.getElementById(id);
  const send = (message) => ptyscopeReport(JSON.stringify(message));
  const has = (fault) => faults.includes(fault);

  const terminal = new Terminal({ ...options, allowProposedApi: true, logLevel: 'off' });
  useWidths(terminal, unicode, widths, globalThis.Unicode11Addon?.Unicode11Addon);
  const fitter = new FitAddon.FitAddon();
  terminal.loadAddon(fitter);
  terminal.open(element('terminal'));
  if (renderer === 'webgl') terminal.loadAddon(new WebglAddon.WebglAddon());
  element('program').textContent = title;
  const showSize = () => (element('size').textContent = `${terminal.cols} × ${terminal.rows}`);
  terminal.onResize(showSize);
  showSize();

  const { attach } = await import(probeAddress);
  const probe = attach(terminal, {
    debug,
    card: element('card'),
    shell: element('shell'),
    version,
    log: send,
  });

  terminal.onData((text) => send({ kind: 'data', text }));
  terminal.parser.registerOscHandler(7501, (payload) => {
    if (payload === '?') send({ kind: 'data', text: '\x1b]7501;?\x1b\\' });
    return true;
  });

  const cell = () => terminal._core._renderService.dimensions.css.cell;
  let proposed = `${terminal.cols}x${terminal.rows}`;
  let fitting = false;
  function fit() {
    const size = fitting && !has('no-fit') && !element('card').hidden && fitter.proposeDimensions();
    if (!size) return;
    if (has('too-wide')) size.cols += 5;
    probe?.countFit();
    if (proposed === (proposed = `${size.cols}x${size.rows}`)) return;
    if (has('stale-pty')) return terminal.resize(size.cols, size.rows);
    const pixels = [size.cols * cell().width, size.rows * cell().height].map(Math.round);
    send({ kind: 'fit', columns: size.cols, rows: size.rows, pixels });
  }
  new ResizeObserver(fit).observe(element('terminal'));

  function maximizeCard(on) {
    element('card').classList.toggle('maximized', on);
    element('maximize').textContent = on ? 'Restore' : 'Maximize';
  }
  element('maximize').onclick = () => maximizeCard(!element('card').classList.contains('maximized'));

  if (has('stretched')) terminal.element.style.cssText = 'transform: scaleX(0.97); transform-origin: 0 0';
  if (has('no-ink')) terminal.element.style.opacity = 0;
  if (has('blank')) element('shell').style.opacity = 0;

  let inOrder = Promise.resolve();
  const parsed = () => new Promise((done) => terminal.write('', done));
  async function apply([kind, ...values]) {
    if (kind !== 'output') await parsed();
    if (kind === 'output' && !(has('drop-hidden') && element('card').hidden)) terminal.write(values[0]);
    if (kind === 'resize') terminal.resize(...values);
    if (kind === 'reset') terminal.reset();
    // Pausing the render service is not enough: the renderer also draws by itself after a resize.
    if (kind === 'resize' && has('frozen-rows')) terminal._core._renderService._renderer.value.renderRows = () => {};
    if (kind === 'process-ended' && has('clear-on-pause')) terminal._core.reset();
  }

  const controls = ptyscopeControls(terminal, probe);
  const inTurn = (job) => (inOrder = inOrder.then(job));
  globalThis.app = {
    ...controls,
    deliver: (event) => void inTurn(() => apply(event)),
    startFitting() {
      fitting = true;
      fit();
    },
    fit,
    maximizeCard,
    hide(hidden) {
      element('card').hidden = hidden;
      if (!hidden && has('jump-to-top')) terminal.scrollToTop();
    },
    /** As when a pane is moved to another window: its buffer is saved, and written to an empty terminal. */
    reattach: () =>
      inTurn(async () => {
        await parsed();
        const serializer = new SerializeAddon.SerializeAddon();
        terminal.loadAddon(serializer);
        const saved = serializer.serialize();
        if (!has('replay-twice')) terminal.reset();
        terminal.write(saved);
      }),
    async observe() {
      await inOrder;
      await controls.observe();
    },
  };
  return { width: cell().width, height: cell().height };
};
