import type { SourceDocument } from '@mcp-resources/server';

/** Which converter a document needs. */
export type Kind = keyof typeof KINDS;

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const OPEN = 'application/vnd.oasis.opendocument';

const KINDS = {
  pdf: { extensions: 'pdf', types: ['application/pdf'] },
  office: {
    extensions: 'doc docx docm dotx rtf odt ppt pptx pptm ppsx odp epub',
    types: [
      `${OFFICE}.wordprocessingml.document`,
      `${OFFICE}.presentationml.presentation`,
      `${OPEN}.text`,
      `${OPEN}.presentation`,
      'application/msword',
      'application/vnd.ms-powerpoint',
      'application/rtf',
      'application/epub+zip',
    ],
  },
  workbook: {
    extensions: 'xls xlsx xlsm xlsb xltx ods',
    types: [`${OFFICE}.spreadsheetml.sheet`, `${OPEN}.spreadsheet`, 'application/vnd.ms-excel'],
  },
  html: { extensions: 'html htm xhtml', types: ['text/html', 'application/xhtml+xml'] },
  notebook: { extensions: 'ipynb', types: ['application/x-ipynb+json'] },
  zip: { extensions: 'zip', types: ['application/zip'] },
};

const BY_TYPE_OR_EXTENSION = new Map(
  Object.entries(KINDS).flatMap(([kind, { extensions, types }]) =>
    [...types, ...extensions.split(' ').map((extension) => `.${extension}`)].map(
      (name) => [name, kind as Kind] as const,
    ),
  ),
);

export function kindOf(resource: Pick<SourceDocument, 'uri' | 'mimeType'>): Kind | undefined {
  const [type = ''] = resource.mimeType?.toLowerCase().split(';') ?? [];
  const [extension = ''] = /\.[a-z]+(?=$|[?#][^.]*$)/.exec(resource.uri.toLowerCase()) ?? [];
  const kind = BY_TYPE_OR_EXTENSION.get(type.trim());
  // A source that serves `report.pdf` as Markdown has converted it already.
  return kind ?? (type === 'text/markdown' ? undefined : BY_TYPE_OR_EXTENSION.get(extension));
}
