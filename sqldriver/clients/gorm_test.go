package clients

import (
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
)

// found ends a chain of GORM's calls, which fills a variable.
func found[T any](chain func(db *gorm.DB, value *T) *gorm.DB) func(*gorm.DB) (any, error) {
	return func(db *gorm.DB) (any, error) { return into(func(value *T) error { return chain(db, value).Error }) }
}

func TestGORM(t *testing.T) {
	for name, prepare := range map[string]bool{"direct": false, "prepared": true} {
		t.Run(name, func(t *testing.T) {
			agree(t, func(pool *sql.DB) *gorm.DB {
				dialect := postgres.New(postgres.Config{Conn: pool, WithoutReturning: true})
				db, err := gorm.Open(dialect, &gorm.Config{SkipDefaultTransaction: true, PrepareStmt: prepare, Logger: logger.Discard})
				require.NoError(t, err)
				return db
			}, gormCalls())
		})
	}
}

func gormCalls() []call[*gorm.DB] {
	type query = *gorm.DB
	byID := func(db query) query { return db.Order("id") }
	where := func(condition any, args ...any) func(query) (any, error) {
		return found(func(db query, users *[]User) query { return db.Where(condition, args...).Order("id").Find(users) })
	}
	return []call[query]{
		{"all", found(func(db query, users *[]User) query { return db.Unscoped().Order("id").Find(users) })},
		{"first", found(func(db query, user *User) query { return db.First(user, 3) })},
		{"first by text", found(func(db query, user *User) query { return db.First(user, "2") })},
		{"last", found(func(db query, order *Order) query { return db.Last(order) })},
		{"not found", func(db query) (any, error) { return errors.Is(db.Take(&User{}, 4).Error, gorm.ErrRecordNotFound), nil }},
		{"page", found(func(db query, users *[]User) query { return db.Order("name DESC").Limit(2).Offset(1).Find(users) })},
		{"offset", found(func(db query, users *[]User) query { return db.Order("id").Offset(2).Find(users) })},
		{"keys", where([]uint{1, 3})},
		{"struct", where(&User{Name: "grace", Token: token, Active: true, CreatedAt: march})},
		{"map", where(map[string]any{"email": nil, "name": []string{"o'neil", "ada"}})},
		{"in", where("token IN ? OR id IN ?", []uuid.UUID{token}, []int{})},
		{"tuples", where("(id, name) IN ?", [][]any{{1, "ada"}, {2, "x"}})},
		{"named", where("name = @who OR email = @who OR age > @age", sql.Named("who", "ada"), sql.Named("age", uint8(80)))},
		{"times", where("created_at BETWEEN ? AND ? OR born = ?", march, march.Add(time.Hour), time.Date(1815, 12, 10, 0, 0, 0, 0, time.UTC))},
		{"bytes", where("avatar = ?", []byte{0, 255})},
		{"decimal", found(func(db query, orders *[]Order) query {
			return db.Not("total < ?", price).Or("discount = ?", 0).Order("id").Find(orders)
		})},
		{"count", found(func(db query, n *int64) query { return db.Model(&User{}).Where("active = ?", true).Count(n) })},
		{"count distinct", found(func(db query, n *int64) query { return db.Model(&Order{}).Distinct("user_id").Count(n) })},
		{"count groups", found(func(db query, n *int64) query { return db.Model(&Order{}).Group("user_id").Count(n) })},
		{"pluck", found(func(db query, totals *[]decimal.Decimal) query {
			return db.Model(&Order{}).Order("id").Pluck("total", totals)
		})},
		{"joins", found(func(db query, orders *[]Order) query { return db.Joins("User").Order("orders.id").Find(orders) })},
		{"inner joins", found(func(db query, order *Order) query {
			return db.InnerJoins("User", db.Where(&User{Name: "grace"})).First(order)
		})},
		{"preload", found(func(db query, users *[]User) query {
			return db.Preload("Orders", byID).Preload("Tags", byID).Order("id").Find(users)
		})},
		{"preload nested", found(func(db query, order *Order) query { return db.Preload("User.Tags", "name <> ?", "new").First(order) })},
		{"association", func(db query) (any, error) {
			return into(func(tags *[]Tag) error { return db.Model(&User{ID: 1}).Order("tags.id").Association("Tags").Find(tags) })
		}},
		{"groups", found(func(db query, rows *[]spending) query {
			return db.Model(&Order{}).Select("user_id, sum(total), count(*) AS n").Group("user_id").Having("sum(total) > ?", 1).Order("user_id").Scan(rows)
		})},
		{"subquery", found(func(db query, orders *[]Order) query {
			return db.Table("(?) AS o", db.Model(&Order{})).Where("total > (?)", db.Table("orders").Select("avg(total)")).Find(orders)
		})},
		{"order by expression", found(func(db query, names *[]string) query {
			first := clause.OrderBy{Expression: clause.Expr{SQL: "CASE WHEN id = ? THEN ? ELSE id END", Vars: []any{3, 0}}}
			return db.Model(&User{}).Order(first).Pluck("name", names)
		})},
		{"maps", found(func(db query, rows *[]map[string]any) query {
			return db.Table("users").Select("id, name, email, age, active, token, born, created_at").Order("id").Find(rows)
		})},
		{"batches", found(func(db query, sizes *[]int) query {
			return db.FindInBatches(new([]Order), 3, func(batch query, _ int) error {
				*sizes = append(*sizes, int(batch.RowsAffected))
				return nil
			})
		})},
		{"snapshot", func(db query) (any, error) {
			return into(func(n *int64) error {
				return db.Transaction(func(tx query) error { return tx.Model(&Tag{}).Count(n).Error }, &sql.TxOptions{ReadOnly: true})
			})
		}},
		{"writes", func(db query) (any, error) {
			created := db.Create(&[]User{{ID: 5, Name: "new", Token: token, CreatedAt: march}, {ID: 6, Avatar: []byte{7}, CreatedAt: march}}).Error
			updated := db.Model(&User{ID: 1}).Updates(map[string]any{"email": nil, "age": gorm.Expr("age + ?", 1), "token": token}).Error
			deleted := db.Delete(&User{}, 2).Error
			rows, err := where("true")(db)
			return rows, errors.Join(created, updated, deleted, err)
		}},
	}
}
