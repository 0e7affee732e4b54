-- Kedge's state, schema version 2, for MySQL 8 or later and MariaDB 10.11 or later. They never had version 1.
-- Each statement commits by itself, so the script may be run again if it was cut short or a table is missing.
-- Times are epoch milliseconds. "bolt" is <kedge.name>/<the name of the bolt>. JSON is ASCII.
-- Keep the types as they are: names are compared as bytes, and no column can be too short for its value.

-- State values, window panes, values whose timers have passed, and parked objects.
create table if not exists kedge_value (
    id           binary(16)     not null,  -- a digest of the bolt, the key and, for a pane, the window
    version      bigint         not null,  -- random, and new with each write
    window_start bigint         not null,  -- 0 unless this is a pane
    due          bigint         not null,  -- the end of the window, the timer or the expiry, or else the greatest bigint
    bolt         varbinary(512) not null,
    kind         varbinary(16)  not null,  -- value, pane, expired, dead, sent, parked, map, sessions, slices or join
    key_json     longtext       not null,
    value_json   longtext,
    primary key (id),
    key kedge_value_due (bolt, kind, due, id)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- The entries of those maps that are too large for their row in kedge_value, whose version guards them.
create table if not exists kedge_entry (
    map_id     binary(16)      not null,  -- the id of that row
    sort_key   varbinary(2048) not null,  -- names the entry, and gives its order
    key_json   longtext        not null,
    value_json longtext        not null,
    primary key (map_id, sort_key)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- The watermark of each bolt, and whose turn it is to send its closed panes and expired values.
create table if not exists kedge_bolt (
    bolt         varbinary(512) not null,
    watermark    bigint         not null,
    lease_holder bigint         not null,
    lease_until  bigint         not null,
    primary key (bolt)
) engine = InnoDB row_format = dynamic;

-- By settled_at, the records of all the marks written before marks_before were committed.
create table if not exists kedge_settled (
    bolt         varbinary(512) not null,
    settled_at   bigint         not null,
    marks_before bigint         not null,
    primary key (bolt, settled_at)
) engine = InnoDB row_format = dynamic;

-- The marks of tuples that descend from Kafka records. One row holds those that were written together, and whose
-- records are in one partition and one block of 4,096 offsets.
create table if not exists kedge_mark_run (
    log          binary(16)     not null,  -- a digest of the bolt, the topic and the partition
    last_offset  bigint         not null,
    id           bigint         not null,  -- a digest of the last mark
    first_offset bigint         not null,
    retention    bigint         not null,
    written_at   bigint         not null,
    bolt         varbinary(512) not null,
    marks        longblob       not null,
    emits        longblob,                 -- what the handler emitted for each mark, compressed
    primary key (log, last_offset, first_offset, id),
    key kedge_mark_run_age (bolt, retention, written_at)
) engine = InnoDB row_format = dynamic;

-- Writers of the runs of a partition take turns by locking one of these rows.
create table if not exists kedge_mark_lock (
    bolt    varbinary(512) not null,
    stripe  integer        not null,
    version bigint         not null,
    primary key (bolt, stripe)
) engine = InnoDB row_format = dynamic;

-- One row for each other mark: that of a business key, a message of a Source, a pane or a timer.
create table if not exists kedge_mark_row (
    id         binary(16)     not null,  -- a digest of the bolt and the id of the tuple, or the handler and business key
    tuple      bigint         not null,  -- a digest of the id of the tuple that was applied
    retention  bigint         not null,
    written_at bigint         not null,
    bolt       varbinary(512) not null,
    emits      longtext,                 -- JSON: what the handler emitted
    primary key (id),
    key kedge_mark_row_age (bolt, retention, written_at)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- One row for each topic that is published exactly once. "outbox" is <kedge.name>/__publish-<the topic>.
create table if not exists kedge_outbox (
    outbox varbinary(512) not null,
    id     bigint         not null,  -- random, and part of the position that is committed in Kafka
    holder bigint         not null,  -- random, and new with each turn of a sender
    beat   bigint         not null,  -- rises while the holder is at work, and is 0 while it is not
    sent   bigint         not null,  -- the number of the last batch that Kafka has committed
    primary key (outbox)
) engine = InnoDB row_format = dynamic;

-- Records that were appended to an outbox together, or one that the broker has refused.
create table if not exists kedge_outbox_entry (
    seq        bigint         not null auto_increment,
    token      bigint         not null,  -- random, and new with each body
    written_at bigint         not null,
    stage      integer        not null,  -- 0 while it waits, 1 in the batch that is being sent, 2 if it was refused
    records    integer        not null,
    bytes      integer        not null,
    outbox     varbinary(512) not null,
    error      text           not null,
    body       longblob       not null,
    primary key (seq),
    key kedge_outbox_entry_stage (outbox, stage, seq)
) engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin;

-- One row for each schema version that these tables can serve. The row is made last, so that it vouches for the rest.
create table if not exists kedge_schema (
    version integer not null,
    primary key (version)
) engine = InnoDB;

insert ignore into kedge_schema (version) values (2);
