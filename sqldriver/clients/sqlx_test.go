package clients

import (
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jmoiron/sqlx"
	"github.com/shopspring/decimal"
)

type userRow struct {
	ID        int64
	Name      string
	Email     sql.NullString
	Age       *int
	Active    bool
	Token     uuid.UUID
	Avatar    []byte
	Born      sql.NullTime
	CreatedAt time.Time  `db:"created_at"`
	DeletedAt *time.Time `db:"deleted_at"`
}

type orderRow struct {
	ID       int
	UserID   sql.Null[int64] `db:"user_id"`
	Total    decimal.Decimal
	Discount decimal.NullDecimal
	Weight   float32
	PlacedAt time.Time `db:"placed_at"`
}

func selected[T any](query string, args ...any) func(*sqlx.DB) (any, error) {
	return func(db *sqlx.DB) (any, error) {
		return into(func(rows *[]T) error {
			expanded, args, err := sqlx.In(query, args...)
			if err != nil {
				return err
			}
			return db.Select(rows, db.Rebind(expanded), args...)
		})
	}
}

func TestSqlx(t *testing.T) {
	sqlx.BindDriver("riffle", sqlx.DOLLAR)
	type joined struct {
		Total float64
		User  struct{ Name *string }
	}
	agree(t, func(db *sql.DB) *sqlx.DB { return sqlx.NewDb(db, "riffle") }, []call[*sqlx.DB]{
		{"users", selected[userRow]("SELECT * FROM users ORDER BY id")},
		{"orders", selected[orderRow]("SELECT * FROM orders ORDER BY id LIMIT ? OFFSET ?", 3, 1)},
		{"in", selected[string]("SELECT name FROM users WHERE id IN (?) OR token IN (?) ORDER BY 1", []int{1, 2}, []uuid.UUID{token})},
		{"times", selected[int]("SELECT id FROM users WHERE created_at >= ? AND born < ? AND active = ?", march, march, true)},
		{"decimals", selected[decimal.Decimal]("SELECT total * ? FROM orders WHERE total IN (?) OR total > ? ORDER BY id", price, []decimal.Decimal{price}, 50.5)},
		{"null", selected[int]("SELECT count(*) FROM users WHERE email IS NOT DISTINCT FROM ? AND (?::int IS NULL OR age = ?)", sql.NullString{}, nil, (*int)(nil))},
		{"nested", selected[joined](`SELECT total, name AS "user.name" FROM orders LEFT JOIN users ON users.id = user_id ORDER BY total`)},
		{"average", selected[float64]("SELECT avg(total) FROM orders")},
		{"no rows", func(db *sqlx.DB) (any, error) {
			return errors.Is(db.Get(new(userRow), "SELECT * FROM users WHERE id = $1", 9), sql.ErrNoRows), nil
		}},
		{"map", func(db *sqlx.DB) (any, error) {
			row := map[string]any{}
			return row, db.QueryRowx("SELECT * FROM users u JOIN orders o USING (id) WHERE id = $1", "1").MapScan(row)
		}},
		{"named", func(db *sqlx.DB) (any, error) {
			statement, err := db.PrepareNamed("SELECT * FROM users WHERE token = :token AND name LIKE :name || '%' AND id = :id")
			if err != nil {
				return nil, err
			}
			return into(func(user *userRow) error {
				return errors.Join(statement.Get(user, userRow{ID: 3, Name: "g", Token: token}), statement.Close())
			})
		}},
		{"snapshot", func(db *sqlx.DB) (any, error) {
			tx := db.MustBeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
			return into(func(n *int) error { return errors.Join(tx.Get(n, "SELECT count(*) FROM tags"), tx.Commit()) })
		}},
		{"batch insert", func(db *sqlx.DB) (any, error) {
			rows := []orderRow{{ID: 5, Total: price, PlacedAt: march.UTC()}, {ID: 6, Discount: decimal.NewNullDecimal(decimal.New(5, -1)), PlacedAt: march.UTC()}}
			if _, err := db.NamedExec("INSERT INTO orders (id, user_id, total, discount, weight, placed_at) VALUES (:id, :user_id, :total, :discount, :weight, :placed_at)", rows); err != nil {
				return nil, err
			}
			return selected[orderRow]("SELECT * FROM orders ORDER BY id")(db)
		}},
	})
}
