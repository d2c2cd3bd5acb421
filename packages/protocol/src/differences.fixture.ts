const ref = (name) => ({ $ref: `#/$defs/${name}` });

function makeOptional(definition, ...fields) {
  definition.required &&= definition.required.filter((field) => !fields.includes(field));
}

// Each entry rewrites the specification's JSON Schema where we differ from it on purpose. The
// README lists the same differences.
const differences = {
  'what only 2026-07-28 requires is optional'(definitions) {
    for (const [name, definition] of Object.entries(definitions)) {
      makeOptional(definition, 'resultType', 'ttlMs', 'cacheScope');
      if (/^(Paginated|List\w+)Request$/.test(name)) makeOptional(definition, 'params');
      if (definition.properties?._meta?.$ref === ref('RequestMetaObject').$ref) {
        makeOptional(definition, '_meta');
        definition.properties._meta = { ...definitions.RequestMetaObject, required: [] };
      }
    }
    makeOptional(definitions.CancelledNotificationParams, 'requestId');
  },

  'legacy-only fields are typed'({ ListRootsRequest }) {
    ListRootsRequest.properties.id = ref('RequestId');
  },

  "fractions and null are allowed where the specification's TypeScript allows them"(definitions) {
    definitions.JSONValue = {};
    definitions.ElicitResult.properties.content.additionalProperties.anyOf.push({ type: 'number' });
  },

  'an error response may have a null id'(definitions) {
    for (const { properties } of Object.values(definitions)) {
      if (properties?.error) properties.id = { anyOf: [ref('RequestId'), { type: 'null' }] };
    }
  },

  'a notification has no id'({ JSONRPCNotification }) {
    JSONRPCNotification.not = { required: ['id'] };
  },

  'a size is not negative'({ Resource, ResourceLink }) {
    Resource.properties.size.minimum = 0;
    ResourceLink.properties.size.minimum = 0;
  },

  'a call for input says so, and holds a request or a state'({ InputRequiredResult }) {
    InputRequiredResult.properties.resultType = { const: 'input_required' };
    InputRequiredResult.required = ['resultType'];
    InputRequiredResult.allOf = [
      { anyOf: [{ required: ['inputRequests'] }, { required: ['requestState'] }] },
    ];
  },
};

/** The definitions of revision 2026-07-28, changed in place to state our rules. */
export function withOurDifferences(definitions) {
  for (const apply of Object.values(differences)) apply(definitions);
  return definitions;
}
