SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE public.surehand_claims (
    repository text NOT NULL,
    key text NOT NULL,
    delivery text NOT NULL,
    installation bigint NOT NULL,
    actor text NOT NULL,
    counts boolean NOT NULL,
    claimed_at bigint NOT NULL
);
CREATE TABLE public.surehand_deliveries (
    id text NOT NULL,
    subject text,
    event text NOT NULL,
    repository text NOT NULL,
    installation bigint NOT NULL,
    actor text NOT NULL,
    request text NOT NULL,
    body bytea,
    outcome text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    received_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    failed_dispatches integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.surehand_marks (
    name text NOT NULL,
    delivery text NOT NULL,
    marked_at bigint NOT NULL
);
CREATE TABLE public.surehand_migrations (
    version integer NOT NULL
);
CREATE TABLE public.surehand_pauses (
    installation bigint NOT NULL,
    ends_at bigint NOT NULL
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.river_job VALUES (1, 'available', 0, 25, NULL, '2026-12-27 10:01:12.021339+00', NULL, '2026-12-27 10:01:12.021339+00', 1, '{"delivery": "failed"}', NULL, NULL, 'summons_v1', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'available', 0, 25, NULL, '2026-12-27 10:01:12.029835+00', NULL, '2026-12-27 10:01:12.029835+00', 1, '{"delivery": "pending"}', NULL, NULL, 'revival_v1', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-27 10:01:11.827191+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-27 10:01:11.844728+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-27 10:01:11.88763+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-27 10:01:11.889703+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-27 10:01:11.903387+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-27 10:01:11.948965+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-27 10:01:11.955822+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-27 10:01:11.976469+00');
INSERT INTO public.surehand_deliveries VALUES ('failed', 'example/app issue_comment 1', 'issue_comment', 'example/app', 1099511627776, 'writer', '{"summons":{"kind":"issue_comment","repository":"","installation":0,"number":0,"id":1,"actor":"","key":"comment-1","task":""}}', '\x2f7375726568616e642069742773200020243120c3a9', 'failed', 'gave up', 0, 1798365672018, 1798365672027, 0);
INSERT INTO public.surehand_deliveries VALUES ('pending', 'example/app run 9 2', 'workflow_run', 'example/app', 7, 'writer', '{"run":{"id":9,"attempt":2}}', NULL, 'pending', '', 0, 1798365672029, 1798365672029, 0);
INSERT INTO public.surehand_migrations VALUES (1);
INSERT INTO public.surehand_migrations VALUES (2);
SELECT pg_catalog.setval('public.river_job_id_seq', 2, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.surehand_claims
    ADD CONSTRAINT surehand_claims_pkey PRIMARY KEY (repository, key);
ALTER TABLE ONLY public.surehand_deliveries
    ADD CONSTRAINT surehand_deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.surehand_deliveries
    ADD CONSTRAINT surehand_deliveries_subject_key UNIQUE (subject);
ALTER TABLE ONLY public.surehand_marks
    ADD CONSTRAINT surehand_marks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.surehand_migrations
    ADD CONSTRAINT surehand_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.surehand_pauses
    ADD CONSTRAINT surehand_pauses_pkey PRIMARY KEY (installation);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE INDEX surehand_claims_by_installation ON public.surehand_claims USING btree (installation, claimed_at);
CREATE INDEX surehand_deliveries_by_time ON public.surehand_deliveries USING btree (received_at);
CREATE INDEX surehand_deliveries_pending ON public.surehand_deliveries USING btree (received_at) WHERE (outcome = 'pending'::text);
