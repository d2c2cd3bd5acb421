type Scalar = string | number | boolean | bigint;
type Member = Scalar | null | undefined;

/** What one variable can be given. */
type Value =
  Member | readonly Member[] | ReadonlyMap<Scalar, Member> | { readonly [key: string]: Member };

export type Values = { readonly [name: string]: Value };

/** What `match` can find for one variable. */
export type Param = string | string[] | Record<string, string>;

export type Params = Record<string, Param | undefined>;

export type Matcher = (uri: string) => Params | null;

/** What `matchExact` can find for one variable. */
type ExactParam = Param | Map<string, string>;

/** The text between each pair of braces, in order. */
type Expressions<
  T extends string,
  Found extends string[] = [],
> = T extends `${string}{${infer Body}}${infer Rest}` ? Expressions<Rest, [...Found, Body]> : Found;

type Split<List, Found = never> = List extends `${infer Head},${infer Rest}`
  ? Split<Rest, Found | Head>
  : Found | List;

type First<List> = List extends `${infer Head},${string}` ? Head : List;
type Last<List> = List extends `${string},${infer Rest}` ? Last<Rest> : List;

type Lead = '#' | '.' | '/' | ';' | '?' | '&';
type VariableList<Body> = Body extends `${Lead | '+'}${infer List}` ? List : Body;
type Slots<T extends string> = Split<VariableList<Expressions<T>[number]>>;

type NameOf<Slot> = Slot extends `${infer Name}*`
  ? Name
  : Slot extends `${infer Name}:${string}`
    ? Name
    : Slot;

type Exploded<Slot> = Slot extends `${infer Name}*` ? Name : never;

type RequiredIn<Body> = Body extends `${Lead}${string}` ? never : NameOf<First<VariableList<Body>>>;
type RequiredName<T extends string> = RequiredIn<Expressions<T>[number]> & string;

/** The last variable of the query, if it is exploded. */
type Collector<Bodies> = Bodies extends [...infer Earlier, infer Body]
  ? Body extends `${'?' | '&'}${infer List}`
    ? Exploded<Last<List>>
    : Collector<Earlier>
  : never;

type ParamOf<T extends string, Name> =
  Name extends Collector<Expressions<T>>
    ? string[] | Record<string, string>
    : Name extends Exploded<Slots<T>>
      ? string[]
      : string;

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};

/** The names of the variables in the template `T`. */
export type VariableName<T extends string> = string extends T ? string : NameOf<Slots<T>> & string;

/** What `match` finds in a URI that fits the template `T`. */
export type MatchParams<T extends string = string> = string extends T
  ? Params
  : T extends string
    ? Flatten<
        { [Name in RequiredName<T>]: ParamOf<T, Name> } & {
          [Name in Exclude<VariableName<T>, RequiredName<T>>]?: ParamOf<T, Name>;
        }
      >
    : never;

/** What `matchExact` finds. Any variable may be absent, or hold a list or a map. */
export type ExactParams<T extends string = string> = { [Name in VariableName<T>]?: ExactParam };

/** What `expand` and `build` take for the template `T`. */
export type TemplateValues<T extends string = string> = {
  readonly [Name in VariableName<T>]?: Value;
};
