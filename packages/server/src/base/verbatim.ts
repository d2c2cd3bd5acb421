/** The items of an answer that go out unmended. Another server knows its URIs only as it spelt them. */
export const verbatim = new WeakSet<object>();
