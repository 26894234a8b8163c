// A room loop over stock gRPC: a guard patrols the demo level while crates fall in its way.
//
// See docs/grpc.md for how to generate navd/v1 and run this.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "navd/v1"
)

const tickTime = 50 * time.Millisecond

type cell struct{ col, row int32 }

func (c cell) place() *pb.Place {
	return &pb.Place{Col: &c.col, Row: &c.row}
}

func moveCrate(to cell) *pb.EditOp {
	shape := &pb.Shape{Kind: &pb.Shape_Cells_{Cells: &pb.Shape_Cells{Col: to.col, Row: to.row}}}
	crate := &pb.EditOp_PutObstacle{Id: "crate", Shape: shape}
	return &pb.EditOp{Op: &pb.EditOp_PutObstacle_{PutObstacle: crate}}
}

type room struct {
	nav                   pb.NavClient
	name, epoch           string
	batches               int
	crate                 []*pb.EditOp // all that it takes to rebuild the grid from its level
	guard, goal, otherEnd cell
	path                  []cell // the cells ahead; empty when a plan is needed
}

// call sends a request until it is answered, so the request must be safe to repeat.
func (r *room) call(send func(context.Context) error) error {
	headers := metadata.Pairs("navd-key", r.name)
	if token := os.Getenv("NAVD_TOKEN"); token != "" {
		headers.Set("authorization", "Bearer "+token)
	}
	for ; ; time.Sleep(tickTime) {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		err := send(metadata.NewOutgoingContext(ctx, headers))
		cancel()
		if code := status.Code(err); code != codes.Unavailable && code != codes.DeadlineExceeded {
			return err
		}
	}
}

func (r *room) clone() error {
	r.path = nil
	return r.call(func(ctx context.Context) error {
		grid, err := r.nav.PutGrid(ctx, &pb.PutGridRequest{Grid: r.name, CloneOf: "demo", TtlSeconds: 60})
		r.epoch = grid.GetEpoch()
		return err
	})
}

// send makes one Batch. Its id makes a repeat safe, and its epoch shows a grid that is not ours.
func (r *room) send(ops []*pb.EditOp) error {
	r.batches++
	batch := &pb.BatchRequest{Grid: r.name, RequestId: fmt.Sprint(r.batches), IfEpoch: r.epoch}
	if len(ops) > 0 {
		edit := &pb.EditRequest{Ops: ops}
		batch.Calls = append(batch.Calls, &pb.BatchCall{Call: &pb.BatchCall_Edit{Edit: edit}})
	}
	if len(r.path) == 0 {
		path := &pb.FindPathRequest{
			From: r.guard.place(), To: r.goal.place(), Output: pb.FindPathRequest_CELLS, Watch: "guard",
		}
		batch.Calls = append(batch.Calls, &pb.BatchCall{Call: &pb.BatchCall_Path{Path: path}})
	}
	return r.call(func(ctx context.Context) error {
		reply, err := r.nav.Batch(ctx, batch)
		for _, result := range reply.GetResults() {
			if failure := result.GetError(); failure != nil {
				return fmt.Errorf("%s: %s", failure.Code, failure.Message)
			}
			r.take(result)
		}
		return err
	})
}

func (r *room) take(result *pb.BatchResult) {
	if result.GetEdit().GetWatchesLost() {
		fmt.Println("watches lost")
		r.path = nil
	} else if len(result.GetEdit().GetStale()) > 0 { // the guard's is the only watched path
		fmt.Println("stale")
		r.path = nil
	}
	cells := result.GetPath().GetCells()
	for i := 2; i < len(cells); i += 2 {
		r.path = append(r.path, cell{cells[i], cells[i+1]})
	}
}

func (r *room) tick(number int) error {
	var ops []*pb.EditOp
	if number%10 == 0 && len(r.path) > 5 {
		ops = []*pb.EditOp{moveCrate(r.path[3])}
		r.crate = ops
	}
	err := r.send(ops)
	for status.Code(err) == codes.NotFound || status.Code(err) == codes.Aborted {
		if err := r.clone(); err != nil {
			return err
		}
		fmt.Println("rebuilt")
		err = r.send(r.crate)
	}
	if len(r.path) > 0 {
		r.guard, r.path = r.path[0], r.path[1:]
	}
	if r.guard == r.goal {
		fmt.Println("arrived")
		r.goal, r.otherEnd = r.otherEnd, r.goal
	}
	return err
}

func main() {
	address := os.Getenv("NAVD_ADDRESS")
	if address == "" {
		address = "127.0.0.1:7420"
	}
	channel, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		log.Fatal(err)
	}
	start := cell{2, 2}
	r := &room{nav: pb.NewNavClient(channel), name: "go-room", guard: start, goal: cell{44, 17}, otherEnd: start}
	err = r.clone()
	for number := 0; err == nil; number++ {
		err = r.tick(number)
		time.Sleep(tickTime)
	}
	log.Fatal(err)
}
