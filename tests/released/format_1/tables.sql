BEGIN TRANSACTION;
CREATE TABLE rate_tables (name TEXT PRIMARY KEY, max_age INTEGER NOT NULL, added_at BIGINT NOT NULL);
INSERT INTO "rate_tables" VALUES('books',40,1798287671);
CREATE TABLE table_rates (
            name TEXT NOT NULL, base TEXT NOT NULL, quote TEXT NOT NULL, day TEXT NOT NULL, rate TEXT NOT NULL,
            PRIMARY KEY (name, base, quote, day));
INSERT INTO "table_rates" VALUES('books','USD','TWD','2025-01-01','32.7850');
INSERT INTO "table_rates" VALUES('books','USD','TWD','2025-02-01','32.68');
INSERT INTO "table_rates" VALUES('books','EUR','TWD','2025-02-01','34.0125');
CREATE TABLE tables_version (version INTEGER NOT NULL);
INSERT INTO "tables_version" VALUES(1);
COMMIT;
