import { stripVTControlCharacters } from 'node:util';
import type { Conversion } from '@mcp-resources/server';
import { markdownOf } from './html.ts';
import { marked } from './markdown.ts';
import { BROKEN } from './problems.ts';

type Lines = string | string[];

interface Notebook {
  readonly nbformat?: number;
  readonly metadata?: { readonly language_info?: { readonly name?: string } };
  readonly cells: readonly Cell[];
}

interface Cell {
  readonly cell_type: string;
  readonly source?: Lines;
  readonly outputs?: readonly Output[];
}

interface Output {
  readonly text?: Lines;
  readonly data?: Readonly<Record<string, Lines | undefined>>;
  readonly ename?: string;
  readonly evalue?: string;
}

export function convert(bytes: Uint8Array): Conversion {
  try {
    const { nbformat = 4, metadata, cells }: Notebook = JSON.parse(new TextDecoder().decode(bytes));
    if (nbformat < 4) return { problem: 'It is a notebook in a format older than version 4.' };
    const language = metadata?.language_info?.name ?? '';
    const parts = cells.map((cell, index) => marked(`cell ${index + 1}`, textOf(cell, language)));
    return { text: parts.join('\n\n') };
  } catch {
    return BROKEN;
  }
}

function textOf({ cell_type, source, outputs = [] }: Cell, language: string): string {
  if (cell_type !== 'code') return joined(source);
  return [fenced(language, joined(source)), ...outputs.flatMap(partsOf)].join('\n');
}

function partsOf({ text, data = {}, ename, evalue }: Output): string[] {
  if (ename !== undefined) return [fenced('output', `${ename}: ${evalue}`)];
  const plain = joined(text ?? data['text/markdown'] ?? data['text/plain']);
  // For `display(HTML(…))`, the plain text is only the name of a class.
  const isPlain = !data['text/html'] || !/^(<.*>)?$/.test(plain);
  const shown = isPlain ? plain : markdownOf(joined(data['text/html']));
  const images = Object.keys(data).filter((type) => type.startsWith('image/'));
  return [...(shown ? [fenced('output', shown)] : []), ...images.map((type) => `[Image: ${type}]`)];
}

function joined(lines: Lines = ''): string {
  return Array.isArray(lines) ? lines.join('') : lines;
}

function fenced(language: string, text: string): string {
  let fence = '```';
  for (const [run] of text.matchAll(/`{3,}/g)) if (run.length >= fence.length) fence = `${run}\``;
  return `${fence}${language}\n${stripVTControlCharacters(text).trimEnd()}\n${fence}`;
}
