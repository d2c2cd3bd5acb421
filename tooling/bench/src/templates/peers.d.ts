declare module 'uri-template-lite' {
  export default class Template {
    constructor(source: string);
    expand(values: object): string;
    match(uri: string): object | null;
  }
}

declare module 'uri-templates' {
  export default function parse(source: string): {
    fill(values: object): string;
    fromUri(uri: string): object | undefined;
  };
}
