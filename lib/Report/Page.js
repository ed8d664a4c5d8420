// Draws the page. Strings from the model go only through `textContent`.
'use strict';

const byId = id => document.getElementById(id);
const {model, lossy, timeline} = JSON.parse(byId('data').textContent);
const byteKinds = [
  'weights', 'tables', 'quantization', 'names', 'structure', 'padding', 'opaque'
];

const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
const formatBytes = bytes => `${bytes.toLocaleString('en-US')} B`;
const formatShare = (part, whole) => `${(100 * part / whole).toFixed(1)}%`;

function add(parent, tag, className = '', text = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

function addLegend(list, kind, detail = '') {
  const item = add(list, 'li', kind);
  add(item, 'b', '', kind);
  item.append(` ${detail}`);
}

function showTooltip(event, lines) {
  const tooltip = byId('tooltip');
  tooltip.replaceChildren();
  for (const line of lines)
    add(tooltip, 'div', '', line.replace(/^(.{600}).+/su, '$1...'));
  tooltip.hidden = false;
  // Measure it at the left edge, where nothing squeezes it.
  tooltip.style.left = 0;
  const {clientWidth, clientHeight} = document.documentElement;
  const x = Math.min(event.clientX + 14, clientWidth - tooltip.offsetWidth - 4);
  const below = event.clientY + 14;
  const y = below + tooltip.offsetHeight < clientHeight
                ? below
                : event.clientY - tooltip.offsetHeight - 8;
  tooltip.style.left = `${Math.max(x, 0)}px`;
  tooltip.style.top = `${Math.max(y, 0)}px`;
}

const splitPath = label => label.split(';')[0].split('/');
const pathUses = new Map();
for (const {label} of [...model.parts, ...timeline?.blocks ?? []])
  for (const part of splitPath(label))
    pathUses.set(part, (pathUses.get(part) ?? 0) + 1);

// Where "net/conv_3/weights/read" cannot fit, starts it at its rarest part.
function shorten(label, width) {
  if (label.length * 7 < width - 12)
    return label;
  const path = splitPath(label), uses = path.map(part => pathUses.get(part));
  const rarest = uses.indexOf(uses.reduce((a, b) => Math.min(a, b)));
  return path.slice(Math.max(rarest, 0)).join('/').slice(0, 200);
}

function addBox(parent, {kind, label, bytes}, {x, y, w, h}, details) {
  const box =
      add(parent, 'div', `box ${kind}${w > 5 && h > 5 ? ' framed' : ''}`);
  box.style.cssText = `left:${x}px;top:${y}px;width:${w}px;height:${h}px`;
  if (w > 64 && h > 24)
    add(box, 'div', '', shorten(label || kind, w));
  if (w > 64 && h > 40)
    add(box, 'div', '', formatBytes(bytes));
  box.onpointermove = event =>
      showTooltip(event, [ label || kind, ...details ]);
  box.onpointerleave = () => byId('tooltip').hidden = true;
}

function describeFidelity(fidelity) {
  if (!fidelity)
    return 'accuracy was not measured';
  const {agreement} = fidelity;
  const shown = agreement < 1 ? Math.min(agreement, 0.999) : 1;
  return `${formatShare(shown, 1)} top-1 agreement`;
}

function drawHeader() {
  const name = model.path.split('/').pop();
  byId('name').textContent = name;
  document.title = `${name} - crimp inspect`;
  for (const {title, loads, obstacle} of model.runtimes)
    add(byId('runtimes'), 'li', loads ? 'loads' : 'refuses',
        loads ? title : `${title}: ${obstacle}`);

  const addFigure = (title, value, note) => {
    const card = add(byId('figures'), 'div');
    add(card, 'dt', '', title);
    add(card, 'dd', '', value);
    add(card, 'dd', '', note);
  };
  const {arena, size, sections, slowdown, tensors} = model;
  const compressed = tensors.filter(tensor => tensor.codec !== 'none');
  addFigure(model.format.startsWith('mlir') ? 'File' : 'Flash',
            formatBytes(size),
            `${formatShare(sections.weights, size)} of it is weights`);
  addFigure('Compressed tensors', `${compressed.length} of ${tensors.length}`,
            compressed.length
                ? `${formatBytes(sum(compressed, 'plain_bytes'))} when decoded`
                : 'all are stored plain');
  if (arena && !timeline) {
    addFigure('Arena', formatBytes(arena.total), 'as the file plans it');
  } else if (arena) {
    addFigure('Arena, estimated', formatBytes(arena.total),
              `${formatBytes(arena.permanent)} of it is permanent`);
    addFigure('Alternate memory', formatBytes(arena.alternate_memory),
              'to decode outside the arena');
  }
  if (slowdown)
    addFigure('Slowdown, estimated', `${slowdown.toFixed(2)}\u00d7`,
              'against plain weights');
  if (lossy?.changed_tensors)
    addFigure('Lossy tensors', lossy.changed_tensors,
              describeFidelity(lossy.fidelity));
}

// Tiles a rectangle with `items`, largest first. A strip along the short side
// grows for as long as that brings its tiles nearer to squares.
function squarify(items, {x, y, w, h}, place) {
  items =
      items.filter(item => item.bytes > 0).sort((a, b) => b.bytes - a.bytes);
  const scale = w * h / sum(items, 'bytes');
  const area = i => items[i].bytes * scale;
  for (let start = 0, end = 0; start < items.length; start = end) {
    const upright = w >= h, side = upright ? h : w;
    let total = 0;
    for (let best = Infinity; end < items.length; total += area(end++)) {
      const square = ((total + area(end)) / side) ** 2;
      const worst = Math.max(area(start) / square, square / area(end));
      if (worst > best)
        break;
      best = worst;
    }
    const depth = total / side;
    for (let i = start, at = 0; i < end; ++i) {
      const length = area(i) / depth;
      place(items[i], upright ? {x, y : y + at, w : depth, h : length}
                              : {x : x + at, y, w : length, h : depth});
      at += length;
    }
    if (upright)
      [x, w] = [ x + depth, w - depth ];
    else
      [y, h] = [ y + depth, h - depth ];
  }
}

// Merges the parts that would be too small to point at.
function foldSmallParts(kind, smallest) {
  const parts = model.parts.filter(part => part.kind === kind);
  const small = parts.filter(part => part.bytes < smallest);
  if (small.length < 2)
    return parts;
  const label = `${small.length} smaller parts`;
  return [
    ...parts.filter(part => part.bytes >= smallest),
    {kind, label, bytes : sum(small, 'bytes')}
  ];
}

function drawTreemap() {
  const [map, legend] = [ byId('treemap'), byId('kinds') ];
  map.replaceChildren();
  legend.replaceChildren();
  const kinds = byteKinds.map(kind => ({kind, bytes : model.sections[kind]}));
  for (const {kind, bytes} of kinds.filter(kind => kind.bytes > 0))
    addLegend(legend, kind, formatBytes(bytes));

  const frame = {x : 0, y : 0, w : map.clientWidth, h : map.clientHeight};
  const smallest = 100 * model.size / (frame.w * frame.h);
  squarify(kinds, frame, ({kind}, region) => {
    squarify(foldSmallParts(kind, smallest), region, (part, tile) => {
      const share = formatShare(part.bytes, model.size);
      addBox(map, part, tile,
             [ `${kind}: ${formatBytes(part.bytes)}, ${share} of the file` ]);
    });
  });
}

function drawAxes(chart, top, toY, stepWidth) {
  const interval = 2 ** Math.max(0, Math.ceil(Math.log2(top / 6)));
  for (let bytes = 0; bytes <= top; bytes += interval) {
    const text = interval >= 1024 ? `${bytes / 1024} KiB` : formatBytes(bytes);
    add(chart, 'div', 'rule').style.top = `${toY(bytes)}px`;
    add(chart, 'div', 'tick', text).style.top = `${toY(bytes)}px`;
  }
  // Where every name cannot fit, the steps are numbered instead.
  const stride = stepWidth >= 18 ? 1 : 5 * Math.ceil(12 / stepWidth);
  for (let step = 0; step < timeline.steps.length; step += stride) {
    const text = stride === 1 ? timeline.steps[step] : `step ${step}`;
    add(chart, 'div', 'step', text).style.right =
        `${chart.clientWidth - (step + 0.5) * stepWidth}px`;
  }
}

function describeLifetime({first, last}) {
  const name = step => timeline.steps[step]
                           ? `step ${step} (${timeline.steps[step]})`
                           : `step ${step}`;
  return first === last ? `live in ${name(first)}`
                        : `live from ${name(first)} to ${name(last)}`;
}

function drawTimeline() {
  const [chart, legend] = [ byId('timeline'), byId('block-kinds') ];
  chart.replaceChildren();
  legend.replaceChildren();
  const {blocks, steps} = timeline, {total, permanent} = model.arena;
  for (const kind of new Set(blocks.map(block => block.kind).sort()))
    addLegend(legend, kind);
  addLegend(legend, 'permanent');

  const highest = (value, least) =>
      blocks.reduce((most, block) => Math.max(most, value(block)), least);
  const top = permanent + highest(block => block.offset + block.bytes,
                                  Math.max(total - permanent, 1));
  const stepWidth =
      chart.clientWidth / highest(block => block.last + 1, steps.length || 1);
  const toY = bytes => chart.clientHeight * (1 - bytes / top);
  const toHeight = bytes => Math.max(chart.clientHeight - toY(bytes), 1.5);

  drawAxes(chart, top, toY, stepWidth);
  addBox(chart, {kind : 'permanent', bytes : permanent},
         {x : 0, y : 0, w : chart.clientWidth, h : toHeight(permanent)},
         [ `${formatBytes(permanent)} that the runtime never reuses` ]);
  for (const block of blocks) {
    const {kind, offset, bytes, first, last} = block;
    const x = first * stepWidth, w = (last - first + 1) * stepWidth;
    addBox(chart, block, {x, y : toY(offset + bytes), w, h : toHeight(bytes)}, [
      `${kind}: ${formatBytes(bytes)} at offset ${
          offset.toLocaleString('en-US')}`,
      describeLifetime(block)
    ]);
  }
}

function describeArena({total, required, unknown_kernels}) {
  let text = model.device
                 ? `An estimate for ${model.device} with CMSIS-NN.`
                 : 'An estimate for a 64-bit host with reference kernels.';
  if (required > total)
    text += ` Loading needs an arena of ${formatBytes(required)}.`;
  if (unknown_kernels.length)
    text += ' It may be too low, since these kernels\' own memory is ' +
            `unknown: ${unknown_kernels.join(', ')}.`;
  return text;
}

function drawCharts() {
  drawTreemap();
  if (timeline)
    drawTimeline();
}

drawHeader();
if (timeline)
  byId('arena-note').textContent = describeArena(model.arena);
else
  byId('arena').hidden = true;
drawCharts();
new ResizeObserver(drawCharts).observe(byId('treemap'));
