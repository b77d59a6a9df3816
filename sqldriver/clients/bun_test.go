package clients

import (
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"gorm.io/gorm"
)

// User and the types after it are models for both bun and GORM.
type User struct {
	ID        int64 `bun:",pk" gorm:"autoIncrement:false"`
	Name      string
	Email     *string
	Age       sql.NullInt32
	Active    bool
	Token     uuid.UUID
	Avatar    []byte
	Born      *time.Time
	CreatedAt time.Time
	DeletedAt gorm.DeletedAt `bun:",soft_delete,nullzero"`
	Orders    []Order        `bun:"rel:has-many,join:id=user_id"`
	Tags      []Tag          `bun:"m2m:user_tags,join:User=Tag" gorm:"many2many:user_tags"`
}

type Order struct {
	ID       int64 `bun:",pk"`
	UserID   *int64
	User     *User `bun:"rel:belongs-to,join:user_id=id"`
	Total    decimal.Decimal
	Discount decimal.NullDecimal
	Weight   float64
	PlacedAt time.Time
}

type Tag struct {
	ID   int64 `bun:",pk"`
	Name string
}

type UserTag struct {
	UserID int64 `bun:",pk"`
	User   *User `bun:"rel:belongs-to,join:user_id=id"`
	TagID  int64 `bun:",pk"`
	Tag    *Tag  `bun:"rel:belongs-to,join:tag_id=id"`
}

type spending struct {
	UserID *int64
	Sum    decimal.Decimal
	N      int
}

func TestBun(t *testing.T) {
	ctx := t.Context()
	connect := func(pool *sql.DB) *bun.DB {
		db := bun.NewDB(pool, pgdialect.New())
		db.RegisterModel((*UserTag)(nil))
		return db
	}
	type query = *bun.SelectQuery
	users := func(build func(query) query) func(*bun.DB) (any, error) {
		return func(db *bun.DB) (any, error) {
			return into(func(rows *[]User) error {
				return build(db.NewSelect().Model(rows)).OrderExpr("?TableAlias.id").Scan(ctx)
			})
		}
	}
	orders := func(build func(query) query) func(*bun.DB) (any, error) {
		return func(db *bun.DB) (any, error) {
			return into(func(rows *[]Order) error { return build(db.NewSelect().Model(rows)).Order("order.id").Scan(ctx) })
		}
	}
	byID := func(q query) query { return q.OrderExpr("?TableAlias.id") }
	agree(t, connect, []call[*bun.DB]{
		{"all", users(func(q query) query { return q.WhereAllWithDeleted() })},
		{"page", users(func(q query) query { return q.Limit(2).Offset(1) })},
		{"in", users(func(q query) query {
			return q.Where("name IN (?) OR token IN (?)", bun.List([]string{"o'neil"}), bun.List([]uuid.UUID{token}))
		})},
		{"empty in", users(func(q query) query { return q.Where("id IN (?) OR active", bun.List([]int{})) })},
		{"tuples", users(func(q query) query { return q.Where("(id, name) IN ?", bun.Tuple([][]any{{1, "ada"}, {2, "x"}})) })},
		{"array", users(func(q query) query {
			return q.Where("id = ANY(?) AND name <> ALL(?)", pgdialect.Array([]int{1, 2, 3}), pgdialect.Array([]string{"o'neil", `a "b", c`}))
		})},
		{"array items", func(db *bun.DB) (any, error) {
			items := []string{`a "b", c`, `\`, "", "NULL", " {x} "}
			q := db.NewSelect().TableExpr("(VALUES (?), (?), (?), (?), (?), ('y z'), ('no')) v(s)", items[0], items[1], items[2], items[3], items[4])
			q = q.Where("s = ANY(?) OR s = ANY('{ y z , NULL}') OR s = ANY(?)", pgdialect.Array(items), pgdialect.Array([]string{}))
			return q.Count(ctx)
		}},
		{"literals", users(func(q query) query {
			return q.Where("created_at = ?", march).WhereOr("avatar = ?", []byte{0, 255}).WhereOr("name ILIKE ? AND active = ?", "O%", false)
		})},
		{"date", users(func(q query) query { return q.Where("born = ?", time.Date(1906, 12, 9, 0, 0, 0, 0, time.UTC)) })},
		{"has many", users(func(q query) query { return q.Relation("Orders", byID) })},
		{"many to many", users(func(q query) query { return q.Relation("Tags", byID) })},
		{"belongs to", orders(func(q query) query { return q.Relation("User") })},
		{"decimal and time", orders(func(q query) query { return q.Where("total >= ? AND placed_at > ? AND weight < ?", price, march, 1.75) })},
		{"distinct on", users(func(q query) query { return q.DistinctOn("active").Order("active DESC NULLS LAST") })},
		{"subquery", users(func(q query) query {
			buyers := q.NewSelect().Model((*Order)(nil)).Column("user_id")
			return q.With("buyers", buyers).Where("id IN (?)", buyers).Where("EXISTS (TABLE buyers)")
		})},
		{"values", orders(func(q query) query {
			return q.With("wanted", q.NewValues(&[]Tag{{1, "a"}, {3, "b"}})).Join(`JOIN wanted ON wanted.id = "order".id`)
		})},
		{"by key", func(db *bun.DB) (any, error) {
			user := &User{ID: 3}
			return user, db.NewSelect().Model(user).WherePK().Scan(ctx)
		}},
		{"by keys", func(db *bun.DB) (any, error) {
			links := []UserTag{{UserID: 1, TagID: 2}, {UserID: 2, TagID: 2}}
			err := db.NewSelect().Model(&links).WherePK().Scan(ctx)
			return links, err
		}},
		{"no rows", func(db *bun.DB) (any, error) {
			return errors.Is(db.NewSelect().Model(&User{ID: 4}).WherePK().Scan(ctx), sql.ErrNoRows), nil
		}},
		{"count", func(db *bun.DB) (any, error) { return db.NewSelect().Model(new([]User)).Limit(1).ScanAndCount(ctx) }},
		{"count groups", func(db *bun.DB) (any, error) {
			return db.NewSelect().Model((*Order)(nil)).Column("user_id").Group("user_id").Count(ctx)
		}},
		{"exists", func(db *bun.DB) (any, error) {
			return db.NewSelect().Model((*User)(nil)).Where("age > ?", 80).Exists(ctx)
		}},
		{"groups", func(db *bun.DB) (any, error) {
			q := db.NewSelect().Table("orders").Column("user_id").ColumnExpr("sum(total), count(*) AS n").Group("user_id").Having("count(*) > ?", 0)
			return into(func(rows *[]spending) error { return q.Order("user_id").Scan(ctx, rows) })
		}},
		{"union", func(db *bun.DB) (any, error) {
			first := func(table string) query { return db.NewSelect().Table(table).Column("name").Order("id").Limit(1) }
			return into(func(names *[]string) error { return first("users").UnionAll(first("tags")).Scan(ctx, names) })
		}},
		{"maps", func(db *bun.DB) (any, error) {
			return into(func(rows *[]map[string]any) error { return db.NewSelect().Table("users").Order("id").Scan(ctx, rows) })
		}},
		{"writes", func(db *bun.DB) (any, error) {
			_, inserted := db.NewInsert().Model(&[]User{{ID: 5, Name: "new", Token: token, CreatedAt: march}}).Returning("NULL").Exec(ctx)
			_, updated := db.NewUpdate().Model(&Tag{1, "old"}).WherePK().Exec(ctx)
			_, deleted := db.NewDelete().Model(&User{ID: 2}).WherePK().Exec(ctx)
			rows, err := users(func(q query) query { return q.Relation("Tags", byID) })(db)
			return rows, errors.Join(inserted, updated, deleted, err)
		}},
	})
}
