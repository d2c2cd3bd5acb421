/** The MIME types of the documents that `@mcp-resources/documents` converts. */
export const CONVERTED_TYPE =
  /^application\/(?:pdf|epub|msword|vnd\.(?:ms-(?:word|excel|powerpoint)|openxmlformats-|oasis\.opendocument\.(?:text|spreadsheet|presentation)))/i;

/** Those of other documents, whose text a search misses: mail, notes, drawings and Apple's formats. */
export const OTHER_DOCUMENT_TYPE =
  /^application\/(?:onenote|oxps|vnd\.(?:ms-(?:outlook|project|visio|xpsdocument)|visio|apple\.(?:pages|numbers|keynote)|oasis\.opendocument))/i;
