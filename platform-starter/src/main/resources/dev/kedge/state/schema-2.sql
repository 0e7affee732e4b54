-- Takes Kedge's state from schema version 1 to version 2. Run it after schema-1.sql. It copies no rows, and
-- may be run again, to add tables that are missing.
-- The first release cannot use the tables afterwards.

-- The marks of tuples that descend from Kafka records. One row holds those that were written together, and whose
-- records are in one partition and one block of 4,096 offsets.
create table if not exists kedge_mark_run (
    log          uuid    not null,  -- a digest of the bolt, the topic and the partition
    last_offset  bigint  not null,
    id           bigint  not null,  -- a digest of the last mark
    first_offset bigint  not null,
    retention    bigint  not null,
    written_at   bigint  not null,
    bolt         varchar not null,
    marks        bytea   not null,
    emits        bytea,             -- what the handler emitted for each mark, compressed
    primary key (log, last_offset, first_offset, id)
);
create index if not exists kedge_mark_run_age on kedge_mark_run (bolt, retention, written_at);

-- Writers of a partition's runs take turns by locking one of these rows.
create table if not exists kedge_mark_lock (
    bolt    varchar not null,
    stripe  integer not null,
    version bigint  not null,
    primary key (bolt, stripe)
);

-- One row for each other mark: that of a business key, a Source's message, a pane or a timer.
create table if not exists kedge_mark_row (
    id         uuid    primary key,
    tuple      bigint  not null,
    retention  bigint  not null,
    written_at bigint  not null,
    bolt       varchar not null,
    emits      varchar
);
create index if not exists kedge_mark_row_age on kedge_mark_row (bolt, retention, written_at);

-- The entries of those maps that are too large for their row in kedge_value, whose version guards them.
create table if not exists kedge_entry (
    map_id     uuid    not null,  -- the id of that row
    sort_key   bytea   not null,  -- names the entry, and gives its order
    key_json   varchar not null,
    value_json varchar not null,
    primary key (map_id, sort_key)
);

-- The marks of version 1 are read until they expire. The new name stops a replica that knows only version 1, which
-- would not see the new marks and would apply their tuples again.
alter table if exists kedge_mark rename to kedge_mark_v1;

update kedge_schema set version = 2 where version = 1;
