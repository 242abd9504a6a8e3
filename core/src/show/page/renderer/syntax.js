// Tints comments, strings, numbers and keywords. It is a guess that suits most languages, and a
// wrong guess changes only a colour.

/** @import { Child } from "./dom.js" */
import { html } from "./dom.js";

const KEYWORDS =
  `abstract and as async await break case catch class const continue def default defer do elif else elseif
  end enum except export extends false False final finally fn for foreach from func function go if impl implements import in
  instanceof interface is lambda let loop match mod mut namespace new nil None not null of or package pass private protected
  pub public raise range readonly return self static struct super switch this throw trait true True try type typeof undefined
  use var void while with yield`.split(/\s+/);

/** The kind of token that each group of `tokenPattern` finds. */
const TOKEN_KINDS = ["comment", "string", "literal", "keyword"];

/** @param {string} path */
function tokenPattern(path) {
  const hashes = /\.(py|rb|sh|pl|r|exs?)$/i.test(path);
  const comment = hashes ? "#.*" : String.raw`//.*|/\*[^]*?(?:\*/|$)`;
  // In Rust a lone quote starts a lifetime.
  const single = path.endsWith(".rs") ? String.raw`'\\?.'` : String.raw`'(?:[^'\\\n]|\\.){0,500}'`;
  const long = hashes ? `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)` : "`[^`]*`";
  const string = String.raw`${long}|"(?:[^"\\\n]|\\.){0,500}"|${single}`;
  return new RegExp(String.raw`(${comment})|(${string})|(\b\d[\w.]*)|(?<![.$])\b(${KEYWORDS.join("|")})\b`, "g");
}

/**
 * Each line of `source`, as pieces of text.
 * @param {string} path
 * @param {string} source
 */
export function tintedLines(path, source) {
  const text = source.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  /** @type {Child[][]} */
  const lines = [[]];
  /**
   * @param {string} piece
   * @param {string} [kind]
   */
  function add(piece, kind) {
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines[lines.length - 1].push(kind ? html("span", kind, part) : part);
    });
  }
  let end = 0;
  for (const found of text.matchAll(tokenPattern(path))) {
    add(text.slice(end, found.index));
    add(found[0], TOKEN_KINDS[found.slice(1).findIndex(Boolean)]);
    end = found.index + found[0].length;
  }
  add(text.slice(end));
  return lines;
}
