import { comment, type Supplement } from './asides.ts';
import { parse, partsOf, textOf, zipWith } from './parts.ts';

const FLOW = /^word\/(document|footnotes|endnotes)[^/]*\.xml$/;
const MARGINS = /^word\/(header|footer)[^/]*\.xml$/;
const COMMENTS = /^word\/comments\d*\.xml$/;

export function ofDocx(bytes: Uint8Array): Supplement {
  const read = (paths: RegExp) => partsOf(bytes, paths).map(([, xml]) => parse(spelledOut(xml)));
  const changed = partsOf(bytes, FLOW).flatMap(([path, xml]): [string, string][] => {
    const spelled = spelledOut(xml);
    return spelled === xml ? [] : [[path, spelled]];
  });
  return {
    mended: zipWith(bytes, changed),
    margins: read(MARGINS).map(textOf),
    comments: read(COMMENTS)
      .flatMap((part) => [...part.getElementsByTagName('w:comment')])
      .map((element) => comment(element.getAttribute('w:author'), textOf(element))),
  };
}

/** The converter drops these, so that AB-123 would read as AB123, 5 µg as 5 g, and 東京 with its reading as nothing. */
function spelledOut(xml: string): string {
  return xml
    .replace(/<w:noBreakHyphen\s*(\/|><\/w:noBreakHyphen)>/g, '<w:t>-</w:t>')
    .replace(/<w:sym\s[^<>]*(\/|><\/w:sym)>/g, '<w:t>[symbol]</w:t>')
    .replace(/<w:ruby>.*?<w:rubyBase>(.*?)<\/w:rubyBase>\s*<\/w:ruby>/gs, '</w:r>$1<w:r>');
}
