export const SHOP = `
  create table customers (id integer primary key, name text, city text, boss integer);
  insert into customers values (1, 'Ann', 'Oslo', null), (2, 'Bob', 'Rome', 1), (3, 'Cé''s \\', null, 2), (4, 'Dan', 'Oslo', 1);
  create table orders (id integer primary key, customer integer references customers (id), total numeric, day date, info json);
  insert into orders values (1, 1, 10.5, '2024-01-05', '{"tags":["a","b"],"n":1}'), (2, 1, 20, '2024-02-29', '{"tags":[],"n":2}'),
    (3, 2, 5.25, '2024-02-01', null), (5, 2, null, '2023-12-31', '{"tags":["b"]}'), (6, null, 7, null, '{}');
  create table "Odd Names" ("Größe" integer, "order" text, "a""b" text);
  insert into "Odd Names" values (1, 'x', 'y');
  create view big_orders as select id, customer, total from orders where total > 6`;

const lines = (text: string) => text.trim().split(/\n\s*/);

/** Each must give through the tool what it gives directly, in the same order. */
export const ANALYST_QUERIES = {
  both: lines(`
    select * from customers order by id
    select c.*, o.total from customers c left join orders o on o.customer = c.id order by c.id, o.id
    select c.name, sum(o.total) as spent from customers c join orders o on o.customer = c.id group by c.id having count(*) > 1 order by spent desc
    select * from customers full join big_orders using (id) order by id
    select * from big_orders right join customers using (id) order by id
    select * from orders natural join big_orders order by 1
    select a.id, b.id from customers a cross join customers b where a.id < b.id order by 1, 2 desc limit 3 offset 1
    select * from (select a.id, b.id from customers a, customers b) pairs order by 1, 2
    select c.id, o.id, b.id from customers c left join (orders o join big_orders b on b.id = o.id) on o.customer = c.id order by 1, 2
    select -id as id from customers order by id
    select id % 2 as id, count(*) from customers group by id order by 1
    select upper(city) as place, count(distinct name) from customers group by place order by place nulls first
    select name from customers c where exists (select 1 from orders c2 where c2.customer = c.id and total > (select avg(total) from orders c)) order by 1
    select name, (select max(total) from orders where customer = customers.id) from customers order by id
    select id from customers where id not in (select customer from orders where customer is not null) and city in ('Oslo', 'Rome')
    select id from customers where (id, boss) in (select id, customer from orders) or (id, city) = (4, 'Oslo') order by 1
    with customers as (select 9 as id) select id from customers
    select (with orders as (select 7 as id) select id from orders), (select min(id) from orders)
    with a(n) as materialized (select id from customers), b as (select n * 2 as m from a) select * from a join b on m = n order by n
    with recursive chain(id, depth) as (select id, 0 from customers where boss is null union all select c.id, depth + 1 from customers c join chain on c.boss = chain.id) select * from chain order by id
    with recursive n(i) as (values (1) union all select i + 1 from n where i < 4) select sum(i) from n
    select id from customers union select id from orders except select 2 order by id desc limit 4
    select id from customers intersect select id from orders union all select 1 order by 1
    values (1, 'a'), (2, null)
    select id, sum(total) over (order by id rows between 1 preceding and current row), rank() over w, lag(id, 1, 0) over (w) from orders window w as (partition by customer order by id) order by id
    select id, count(*) over (order by id range between 1 preceding and 2 following exclude current row), min(id) over (order by id groups 1 preceding), max(id) over (order by id rows between current row and unbounded following) from orders order by id
    select count(*) filter (where total > 6), count(total), string_agg(cast(id as text), '-' order by id desc) from orders
    select case city when 'Oslo' then 1 else 0 end, case when boss is null then 'top' end, coalesce(city, '?'), nullif(id, 2) from customers order by id
    select 1 - (2 - 3), 1 - -1, 2 * (3 + 4), 7 / 2, -(1 + 2), 1e2, .5, 0, not (1 = 1 and 2 = 3), 5 & 3, 1 << 4, ~5, '' || 'a''--'
    select id from orders where total between 5 and 11 and id not between 3 and 4 or customer is not distinct from null order by id
    select id, (total > 6) is true, (total > 6) is not false, total is distinct from 20 from orders order by id
    select name from customers where name like 'A%' or name not like '%!_%' escape '!' and name like '%''%' order by id
    select trim('  a '), ltrim('xa', 'x'), substr(name, 2, 2), length(name), replace(name, 'n', 'm'), cast(id as text), cast('12' as integer) from customers order by id
    select distinct city from customers order by city desc nulls last
    select "Größe", "order", t."a""b" from "Odd Names" t; -- a comment
    select id, info ->> 'n', info -> 'tags' ->> 0 from orders order by id
    select current_date > '2020-01-01', round(avg(total), 1), abs(-2), power(2, 3), floor(2.5) from orders
    with m as (select customer, id / 2 as ym, sum(total) s from orders group by 1,2) select ym, s, s - lag(s) over (partition by customer order by ym) as d from m order by 1, customer nulls last
    select name from customers where id in (select customer from orders group by customer having sum(total) > (select avg(s) from (select sum(total) s from orders group by customer) x))
    with c(b, a) as (select id as a, -id as b from customers union select 9, -9 order by a limit 1) select * from c
    select * from (with c(x) as (select id from customers union select 9 order by id desc limit 2) select * from c) z order by 1
    select city, round(100.0 * count(*) / sum(count(*)) over (), 2) pct from customers group by city order by pct desc, city nulls last
    with recursive p(id, path) as (select id, cast(name as text) from customers where boss is null union all select c.id, p.path || '>' || c.name from customers c, p where c.boss = p.id) select * from p order by path
    select * from customers c join big_orders b using (id) left join orders o using (id, customer) order by id
    select id, count(*) from customers full join big_orders using (id) full join orders using (id) group by id order by id
    select (select sum(o.total) from orders o where o.customer = c.id) s, count(*) from customers c group by 1 order by 1 nulls first
    with orders as (select 1 as id, 1 as customer, 99 as total) select * from big_orders order by id
    with result as (select 1 c0), t as (select * from result) select * from t, result v
    select b.id, c.name from big_orders b left join customers c on c.id = b.customer where b.total in (select max(total) from big_orders) or b.customer is null order by 1
    select count(*) from big_orders`),

  PostgreSQL: lines(`
    select distinct on (customer) customer, id from orders order by customer, total desc nulls last
    select c.name, top.total from customers c left join lateral (select total from orders where customer = c.id order by total limit 1) top on true order by c.id
    select percentile_cont(0.5) within group (order by total), mode() within group (order by customer), rank(7) within group (order by total) from orders
    select city, boss as b, grouping(city, boss), count(*) from customers group by rollup (city, b) order by 3, 1, 2
    select city, boss, count(*) from customers group by distinct grouping sets ((city, boss), cube (city), ()) order by 1, 2, 3
    select extract(year from day), date_trunc('month', day)::date, to_char(day + interval '1 month', 'YYYY-MM'), day - date '2024-01-01', (day + interval '2' day)::date from orders order by id
    select extract(epoch from make_interval(days => 2) + interval '1:30' hour to minute), timestamptz '2024-01-01 00:00Z' at time zone 'Asia/Tokyo', (date '2024-01-01', date '2024-02-01') overlaps (date '2024-01-15', date '2024-03-01')
    select d::date, count(o.id) from generate_series(date '2024-01-01', date '2024-03-01', interval '1 month') d left join orders o on date_trunc('month', o.day) = d group by 1 order by 1
    select * from generate_series(5, 6) with ordinality, unnest(array['a', 'b'], array[1]) with ordinality u(x, y, n) order by 1, n
    select g, n, w from generate_series(1, 2) g(n), unnest(string_to_array('a b', ' ')) w order by 1, 3
    select o.id, tag from orders o, json_array_elements_text(o.info -> 'tags') tag order by 1, 2
    select key, value from orders cross join jsonb_each_text(info::jsonb) where id = 1 order by key
    select * from jsonb_to_recordset('[{"a":1,"b":"x"}]') as r(a int, b text)
    select info::jsonb @> '{"n":1}', info::jsonb ? 'n', info #>> '{tags,1}', (info::jsonb)['n'], jsonb_build_object('id', id) from orders order by id
    select (array_agg(id order by id desc))[1], (array_agg(id order by id))[2:3], array[[1, 2], [3, 4]], array[]::int[], array(select id from customers order by 1) from orders
    select id from customers where id = any (array[1, 2]) or id > all (select customer from orders where customer > 0) and name ilike any ('{d%}') order by 1
    select to_json(c), row(c.*)::text, count(o), json_agg(o.* order by o.id) -> 0 ->> 'id' from customers c left join orders o on o.customer = c.id group by c.id, c.name, c.city, c.boss, to_jsonb(c), c order by c.id
    select json_agg(x order by n) from (select id as n, name from customers) x
    select a, b from customers t(a, b) order by a
    select j.total, j.name from (customers join orders using (id)) j order by j.id
    select public.customers.name from public.customers order by id fetch first 2 rows only
    select city from customers order by city fetch first 1 row with ties
    (select id from customers order by id desc limit 1) union all (select id from orders order by id limit 1) order by 1
    select id from customers union select 9 intersect all select 8 order by 1
    select substring(name from 2 for 1), position('n' in name), trim(leading 'A' from name), overlay(name placing 'x' from 1), left(name, 1), name ~* '^a', name similar to '(A|B)%', name collate "C" from customers order by id
    select greatest(id, 2), least(id, 2), 2 ^ 3, total::numeric(5, 1), 'abc'::varchar(2), 'a'::char(3), 1::double precision / 4, 1 between symmetric 2 and 0 from orders order by id
    select count, "case", text, max from (select count(*), case when true then 1 end, 1::text, (select max(id) from orders) from customers) t
    select to_tsvector('english', 'cats run') @@ plainto_tsquery('english', 'cat'), daterange('2024-01-01', '2024-02-01') @> date '2024-01-05'
    select to_json(t) from (select 1 as a, 2 as "A") t
    select c.*, count(o.*) from customers c left join orders o on o.customer = c.id group by c.id order by c.id
    select id, sum(total) over (order by day range between interval '30 days' preceding and current row) from orders order by id
    select e.value, e.ordinality from orders o cross join lateral jsonb_array_elements(o.info::jsonb -> 'tags') with ordinality e order by o.id, 2
    select b, to_json(b) from big_orders b order by id
    select x from big_orders b(x) order by 1
    select u.* from unnest(array[1,2], array['a','b']) u(a, b)`),

  SQLite: lines(`
    select NAME, "CITY", Customers.Id from CUSTOMERS order by ID
    select customer, sum(total) as spent from orders group by customer having spent > 6 order by -spent
    select total * 2 as twice from orders where twice > 12 order by twice
    select name, max(id) from customers
    select strftime('%Y', day), date(day, '+1 month', 'start of month'), julianday(day) - julianday('2024-01-01'), time('2024-01-01 10:20:30'), unixepoch(day) from orders order by id
    select iif(id > 2, 'y', 'n'), ifnull(city, '-'), printf('%03d', id), instr(name, 'n'), max(id, 2), typeof(boss), char(65), glob('A*', name), id == 2 from customers order by id
    select o.id, tag.value from orders o, json_each(o.info, '$.tags') tag order by 1, 2
    select json_object('id', id, 'tags', json(info -> 'tags')), json_array(id, null), json_extract(info, '$.n') from orders order by id
    select group_concat(distinct city), total(boss), json_group_array(id) from customers
    select 2 * (id || 1), (2 * id) || 1, id || 1 || 2, (1 < 2) = 1, hex(x'00ff'), true, false from customers order by id
    select id from customers union select * from (select id from orders intersect select 5) order by 1
    with n(i) as (select 1 union all select i + 1 from n limit 3) select * from n
    select c.id, b.id from customers c, orders o left join big_orders b on b.customer = c.id and b.id = o.id where o.id = 1 order by 1
    select lower(name) as name from customers order by name collate nocase desc
    select cast(total as text) from orders order by total
    select value from generate_series(1, 5, 2)
    select round(cast(count(case when total > 6 then 1 end) as float) * 100 / count(*), 2) || '%' from orders
    select sum(city = 'Oslo'), sum(iif(boss is not null, 1, 0)), group_concat(name, ' / ') from customers
    select t.key, t.value from orders, json_tree(orders.info) t where t.type = 'text' order by 1, 2
    select 'ab', 'x' || char(10), 'é😀' as "É", time('10:00')
    select id is distinct from true, id is true from customers order by id`),
};
