// Command cluster runs three members of etcd and three replicas on loopback, with their
// data in a temporary folder, until it is interrupted.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/symmatch/symmatch/api/client"
	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/internal/app/localetcd"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(2)
	}
}

func run(command []string) error {
	if len(command) == 0 {
		return errors.New("give the path of matchmaker, and any flags for it")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "symmatch-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	etcd, err := localetcd.Start(ctx, dir, 3)
	if err != nil {
		return err
	}
	defer etcd.Kill()
	endpoints := strings.Join(etcd.Addresses(), ",")
	fmt.Printf("etcd     %s  (data and logs in %s)\n", endpoints, dir)

	var running sync.WaitGroup
	defer func() { stop(); running.Wait() }()
	var addresses []string
	for range 3 {
		address, err := localetcd.FreeAddress()
		if err != nil {
			return err
		}
		replica := exec.CommandContext(ctx, command[0], append([]string{"--etcd", endpoints, "--listen", address}, command[1:]...)...)
		replica.Stderr = os.Stderr
		if err := replica.Start(); err != nil {
			return err
		}
		running.Go(func() { _ = replica.Wait() }) // killing one is what the cluster is for
		addresses = append(addresses, address)
		fmt.Printf("replica  %s  (process %d)\n", address, replica.Process.Pid)
	}
	c, err := client.New(strings.Join(addresses, ","), client.Options{})
	if err != nil {
		return err
	}
	defer c.Close()
	if _, err := c.Renew(ctx, &pb.RenewRequest{}); err != nil { // which only a leader answers
		return err
	}
	fmt.Printf("\nexport SYMMATCH_SERVER=%s\n\n", strings.Join(addresses, ","))
	<-ctx.Done()
	return nil
}
