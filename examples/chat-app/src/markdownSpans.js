// Takes Markdown's inline marks out of a text, and says which ranges they styled. No markup is
// made on the way, so nothing that a model writes needs escaping.

/**
 * @typedef {'bold' | 'italic' | 'struck' | 'code' | 'address'} Style
 * @typedef {{style: Style, start: number, end: number}} Span in bytes of UTF-8, as Pango counts
 */

// An escaped mark, a run of marks, or either end of a link. “calls[0](x)” is no link.
const TOKEN = /\\[*_`~|#]|`+|\*+|_+|~+|(?<![\w\])])\[(?=[^[\]\n]*\]\([^()\s]+\))|\]\([^()\s]+\)/g;

/**
 * Unlike in CommonMark, marks within a word and double underscores are text. In a chat those are
 * far more often “2*3*4”, “(a)*(b)” and “__init__” than emphasis.
 *
 * @param {string} marks
 * @param {string} before the character
 * @param {string} after
 */
function classify(marks, before = ' ', after = ' ') {
    const word = marks[0] === '_' ? /[\p{L}\p{N}]/u : /[A-Za-z0-9]/;
    /** @type {(inside: string, outside: string) => boolean} */
    const borders = (inside, outside) => !/\s/.test(inside) && !word.test(outside);
    const isMark = /^(\*{1,3}|_|~~)$/.test(marks);
    return {
        opens: isMark && borders(after, before) && !')]/'.includes(before),
        closes: isMark && borders(before, after),
    };
}

/**
 * @param {string} source
 * @returns {{text: string, spans: Span[]}}
 */
export function parseSpans(source) {
    /** @type {string[]} */
    const pieces = [];
    /** @type {Span[]} which count in pieces, until the end */
    const spans = [];
    /** @type {Record<string, number[]>} The pieces whose marks wait to be closed. */
    const openers = {'*': [], '_': [], '~': []};
    /** @type {(style: Style, text: string) => void} */
    const addStyled = (style, text) => {
        spans.push({style, start: pieces.length, end: pieces.push(text)});
    };

    const tokens = new RegExp(TOKEN);
    let [position, isInLink] = [0, false];
    for (let match; (match = tokens.exec(source)); position = tokens.lastIndex) {
        pieces.push(source.slice(position, match.index));
        let [token] = match;
        const [mark] = token;

        if (mark === '\\') {
            pieces.push(token[1]);
        } else if (mark === '[') {
            isInLink = true;
        } else if (mark === ']') {
            // The address is shown, so that a link cannot hide where it leads.
            if (isInLink)
                addStyled('address', ` ${token.slice(1)}`);
            else
                pieces.push(token);
            isInLink = false;
        } else if (mark === '`') {
            const closing = new RegExp(`(?<!\`)${token}(?!\`)`, 'g');
            closing.lastIndex = tokens.lastIndex;
            const end = closing.exec(source);
            if (end) {
                addStyled('code', source.slice(tokens.lastIndex, end.index));
                tokens.lastIndex = closing.lastIndex;
            } else {
                pieces.push(token);
            }
        } else {
            const [before, after] = [source[match.index - 1], source[tokens.lastIndex]];
            const {opens, closes} = classify(token, before, after);
            const waiting = openers[mark];
            while (closes && token && waiting.length > 0) {
                const start = waiting[waiting.length - 1];
                const length = Math.min(2, token.length, pieces[start].length);
                const style = mark === '~' ? 'struck' : length === 2 ? 'bold' : 'italic';
                spans.push({style, start: start + 1, end: pieces.length});
                token = token.slice(length);
                pieces[start] = pieces[start].slice(length);
                if (!pieces[start])
                    waiting.pop();
            }
            if (opens && token)
                waiting.push(pieces.length);
            pieces.push(token);
        }
    }
    pieces.push(source.slice(position));

    const encoder = new TextEncoder();
    const offsets = [0];
    pieces.forEach((piece, i) => offsets.push(offsets[i] + encoder.encode(piece).length));
    return {
        text: pieces.join(''),
        spans: spans.map(span => ({...span, start: offsets[span.start], end: offsets[span.end]})),
    };
}
