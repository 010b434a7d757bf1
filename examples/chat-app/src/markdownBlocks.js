// Splits the Markdown that chat models write into blocks. Any text is valid, also one that breaks
// off in the middle, and whatever is not understood stays as it is. Line breaks are kept.

/**
 * @typedef {object} Block
 * @property {'paragraph' | 'heading' | 'item' | 'quote' | 'code' | 'table' | 'rule'} kind
 * @property {string} text with its inline marks, for markdownSpans.js
 * @property {number} depth the number of lists that it is in
 * @property {string} [mark] a heading's “#”, an item's bullet or number, or the language of code
 * @property {string[][]} [rows] of a table, the heading first
 */

const FENCE = /^ *(?:(`{3,})([^`]*)|(~{3,})(.*))$/;
const HEADING = /^ *(#{1,6}) (.*)/s;
const ITEM = /^ *([-*+•]|\d{1,9}[.)]) (.*)/s;
const QUOTE = /^ *> ?(.*)/s;
const RULE = /^([-*_])\1{2,}$/;
const TAB_WIDTH = 4;

/** @param {string} line */
const indentOf = line => line.length - line.trimStart().length;

/**
 * Models often indent a fence and not its code. All lines lose the same, so code keeps its meaning.
 *
 * @param {string[]} lines
 * @param {number} most
 */
function dedent(lines, most) {
    const margin = lines.filter(line => /\S/.test(line))
        .reduce((least, line) => Math.min(least, indentOf(line)), most);
    return lines.map(line => line.slice(margin)).join('\n');
}

/** @param {string} line */
function cellsOf(line) {
    return line.trim().replace(/^\||(?<!\\)\|$/g, '').split(/(?<!\\)\|/).map(cell => cell.trim());
}

/**
 * @param {string} line
 * @param {string} next
 */
function startsTable(line, next = '') {
    return line.includes('|') && next.includes('|') &&
        cellsOf(next).every(cell => /^:?-+:?$/.test(cell));
}

/**
 * @param {string} markdown
 * @returns {Block[]}
 */
export function parseBlocks(markdown) {
    const lines = markdown.split(/\r?\n/);
    let next = 0;
    /** @param {(line: string) => boolean} belongs */
    const takeWhile = belongs => {
        const start = next;
        while (next < lines.length && belongs(lines[next]))
            next++;
        return lines.slice(start, next);
    };

    /** @type {Block[]} */
    const blocks = [];
    /** @type {number[]} The indents of the open lists. */
    const lists = [];
    /** @type {Block | null} What a plain line continues. */
    let open = null;

    while (next < lines.length) {
        const source = lines[next++];
        const line = source.replace(/^\t+/, tabs => ' '.repeat(TAB_WIDTH * tabs.length)).trimEnd();
        if (line === '') {
            open = null;
            continue;
        }

        const indent = indentOf(line);
        while (lists.length > 0 && lists[lists.length - 1] >= indent)
            lists.pop();
        const depth = lists.length;

        /** @type {Block} */
        let block;
        let match;
        if ((match = FENCE.exec(line))) {
            const [fence, language] = match[1] ? match.slice(1) : match.slice(3);
            const closing = new RegExp(`^${fence}+$`);
            const margin = indentOf(source);
            const code = takeWhile(
                each => !closing.test(each.trim()) || indentOf(each) >= margin + TAB_WIDTH);
            next++;
            block = {kind: 'code', text: dedent(code, margin), depth, mark: language.trim()};
        } else if (indent >= TAB_WIDTH && depth === 0 && !open && !ITEM.test(line)) {
            const code = [source, ...takeWhile(each => /^( {4}|\t|$)/.test(each))];
            const text = code.map(each => each.replace(/^( {4}|\t)/, '')).join('\n').trimEnd();
            block = {kind: 'code', text, depth, mark: ''};
        } else if (RULE.test(line.replaceAll(' ', ''))) {
            block = {kind: 'rule', text: '', depth};
        } else if ((match = HEADING.exec(line))) {
            block = {kind: 'heading', text: match[2].trim(), depth, mark: match[1]};
        } else if ((match = ITEM.exec(line))) {
            lists.push(indent + 1);
            const mark = /\d/.test(match[1]) ? match[1] : '•';
            block = {kind: 'item', text: match[2].trim(), depth, mark};
        } else if (QUOTE.test(line)) {
            const quoted = [line, ...takeWhile(each => QUOTE.test(each))];
            const text = quoted.map(each => each.replace(QUOTE, '$1')).join('\n');
            block = {kind: 'quote', text, depth};
        } else if (startsTable(line, lines[next])) {
            const [, ...body] = takeWhile(each => each.includes('|'));
            const rows = [line, ...body];
            block = {kind: 'table', text: rows.join('\n'), depth, rows: rows.map(cellsOf)};
        } else if (open && (open.kind === 'paragraph' || depth > 0)) {
            open.text += `\n${depth > 0 ? line.trimStart() : line}`;
            continue;
        } else {
            block = {kind: 'paragraph', text: line.trimStart(), depth};
        }

        blocks.push(block);
        open = block.kind === 'paragraph' || block.kind === 'item' ? block : null;
    }
    return blocks;
}
