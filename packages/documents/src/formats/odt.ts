import { type Element, XMLSerializer } from '@xmldom/xmldom';
import { comment, type Supplement } from './asides.ts';
import { parse, partsOf, textOf, zipWith } from './parts.ts';

export function ofOdt(bytes: Uint8Array): Supplement {
  const margins = partsOf(bytes, /^styles\.xml$/)
    .flatMap(([, xml]) => [...parse(xml).getElementsByTagName('style:master-page')])
    .flatMap((page) => [...page.children])
    .filter((margin) => margin.getAttribute('style:display') !== 'false')
    .map(textOf);
  const [path = '', xml = ''] = partsOf(bytes, /^content\.xml$/)[0] ?? [];
  if (!xml.includes('<office:annotation')) return { margins };

  // The converter would run each comment into the middle of its sentence.
  const content = parse(xml);
  const comments = [...content.getElementsByTagName('office:annotation')];
  for (const element of comments) element.parentNode?.removeChild(element);
  const mended = zipWith(bytes, [[path, new XMLSerializer().serializeToString(content)]]);
  return { mended, margins, comments: comments.map(commentOf) };
}

function commentOf(element: Element): string {
  return comment(element.getElementsByTagName('dc:creator')[0]?.textContent, textOf(element));
}
