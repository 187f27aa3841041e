-- A LayerAtlas store, format 1. docs/store.md describes the views, which are what users query.
-- Every result row belongs to one part, and the part's row says where its numbers came from.

CREATE TABLE meta (application VARCHAR NOT NULL, format_version INTEGER NOT NULL);

CREATE TABLE studies (study VARCHAR NOT NULL, description VARCHAR);

CREATE TABLE model_labels (model VARCHAR NOT NULL, family VARCHAR, specialisation VARCHAR);

CREATE TABLE parts (
    part_id         INTEGER NOT NULL,
    key             VARCHAR NOT NULL,  -- hash of everything that decides the part's numbers
    study           VARCHAR NOT NULL,
    kind            VARCHAR NOT NULL,  -- dimension or hyperbolicity
    model           VARCHAR NOT NULL,
    domain          VARCHAR NOT NULL,
    design          VARCHAR NOT NULL,  -- levels, naive, matched, groups, prompts, generation, measured
    word_class      VARCHAR,           -- a tag, mixed, any, or a group's name; NULL for hyperbolicity
    total           INTEGER,           -- the nominal N
    vocabulary_seed INTEGER,
    partition_id    INTEGER,
    -- Within a study and kind there is one settings_key, one data_key for each domain and one
    -- revision for each model. Publishing removes the parts that break this.
    settings_key    VARCHAR NOT NULL,
    data_key        VARCHAR NOT NULL,
    revision        VARCHAR NOT NULL,
    settings        VARCHAR NOT NULL,  -- JSON
    source          VARCHAR,           -- the data's name and credit
    dtype           VARCHAR NOT NULL,
    final_norm      BOOLEAN,           -- whether layer L is taken after the final norm
    n_layers        INTEGER NOT NULL,  -- L: layers run from 0, the embedding, to L
    width           INTEGER NOT NULL,
    parameters      BIGINT,
    device          VARCHAR NOT NULL,
    software        VARCHAR NOT NULL,  -- JSON: package -> version
    created_at      TIMESTAMP NOT NULL -- UTC
);

CREATE TABLE condition_rows (
    part_id          INTEGER NOT NULL,
    condition        SMALLINT NOT NULL,
    n                INTEGER,          -- words; NULL for vectors without labels
    m                INTEGER,          -- samples of each word; NULL where the counts are unequal
    n_samples        INTEGER NOT NULL,
    words            VARCHAR[],
    median_frequency DOUBLE,           -- of those words, in the corpus
    overlap          DOUBLE,           -- share of the samples that the next partition also draws
    n_last_tokens    INTEGER,
    n_truncated      INTEGER           -- samples that lost their start to fit the model
);

CREATE TABLE layer_rows (
    part_id   INTEGER NOT NULL,
    condition SMALLINT NOT NULL,
    layer     SMALLINT NOT NULL,
    n_points  INTEGER NOT NULL,        -- distinct points
    fraction  DOUBLE
);

CREATE TABLE estimate_rows (
    part_id          INTEGER NOT NULL,
    condition        SMALLINT NOT NULL,
    layer            SMALLINT NOT NULL,
    estimator        VARCHAR NOT NULL,
    k                INTEGER,          -- 2 for twonn; NULL for estimators run in scikit-dimension
    dimension        DOUBLE,
    error            DOUBLE,
    note             VARCHAR,
    regime           VARCHAR,          -- local, transition, global or mixed
    rho_min          DOUBLE,
    local_share      DOUBLE,
    transition_share DOUBLE,
    global_share     DOUBLE
);

CREATE TABLE prompt_rows (
    part_id          INTEGER NOT NULL,
    example          VARCHAR NOT NULL,
    prompt_tokens    INTEGER NOT NULL,
    generated_tokens INTEGER,
    n_sinks          INTEGER,
    note             VARCHAR           -- empty, short or over-long
);

CREATE TABLE four_point_rows (
    part_id        INTEGER NOT NULL,
    example        VARCHAR NOT NULL,
    layer          SMALLINT NOT NULL,
    span           VARCHAR NOT NULL,
    tokens         VARCHAR NOT NULL,
    distance       VARCHAR NOT NULL,
    n_tokens       INTEGER NOT NULL,
    delta          FLOAT,
    diameter       FLOAT,
    lower_gap      FLOAT,
    null_delta_rel FLOAT,
    note           VARCHAR
);

-- Numbers that a paper states. They are not results of this pipeline and join no view.
CREATE TABLE reported (
    paper      VARCHAR NOT NULL,
    experiment VARCHAR NOT NULL,
    statistic  VARCHAR NOT NULL,
    model      VARCHAR,
    baseline   VARCHAR,                -- the model that a difference is taken from
    domain     VARCHAR,
    layer      VARCHAR,                -- embedding, middle or final
    span       VARCHAR,
    distance   VARCHAR,
    value      DOUBLE NOT NULL,
    remark     VARCHAR,
    origin     VARCHAR NOT NULL DEFAULT 'reported'
);

CREATE VIEW models AS
SELECT DISTINCT model, revision, family, specialisation, parameters, n_layers, width
FROM parts LEFT JOIN model_labels USING (model);

CREATE VIEW conditions AS
SELECT study, model, domain, word_class, total, n, m, partition_id, design, vocabulary_seed,
       n_samples, words, median_frequency, overlap, n_last_tokens, n_truncated, part_id, condition
FROM condition_rows JOIN parts USING (part_id);

-- With over 5% duplicates in any partition, a condition no longer has its m at that layer.
-- A user's own vectors (design = 'measured') have no partitions and keep their estimate.
CREATE VIEW id_results AS
WITH layers AS (
    SELECT study, model, domain, word_class, total, n, m, layer, partition_id, design,
           vocabulary_seed, n_layers, dtype, n_points, part_id, condition,
           design <> 'measured' AND bool_or(20 * (n_samples - n_points) > n_samples) OVER (
               PARTITION BY study, model, domain, design, word_class, total, condition, layer
           ) AS duplicated
    FROM layer_rows JOIN condition_rows USING (part_id, condition) JOIN parts USING (part_id)
)
SELECT study, model, domain, word_class, total, n, m, k, estimator, layer, partition_id,
       if(duplicated, NULL, dimension) AS dimension,
       regime,
       if(duplicated, 'over 5% of the samples are duplicates at this layer', note) AS note,
       if(duplicated, NULL, error) AS error,
       n_points, rho_min, local_share, transition_share, global_share,
       design, vocabulary_seed, n_layers, dtype, part_id, condition
FROM estimate_rows JOIN layers USING (part_id, condition, layer);

CREATE VIEW same_word_fractions AS
SELECT study, model, domain, word_class, total, n, m, layer, partition_id, fraction,
       (m - 1) / nullif(n * m - 1, 0) AS chance,
       design, vocabulary_seed, n_layers, dtype, part_id, condition
FROM layer_rows JOIN condition_rows USING (part_id, condition) JOIN parts USING (part_id)
WHERE fraction IS NOT NULL;

CREATE VIEW prompts AS
SELECT study, model, domain, example, prompt_tokens, generated_tokens, n_sinks, note, design, part_id
FROM prompt_rows JOIN parts USING (part_id);

CREATE VIEW hyperbolicity AS
SELECT study, model, domain, example, layer, span, tokens, distance, n_tokens,
       delta::DOUBLE AS delta,
       diameter::DOUBLE AS diameter,
       delta::DOUBLE / nullif(diameter, 0) AS delta_rel,
       lower_gap::DOUBLE AS lower_gap,
       null_delta_rel::DOUBLE AS null_delta_rel,
       note, design, n_layers, dtype, part_id
FROM four_point_rows JOIN parts USING (part_id);
