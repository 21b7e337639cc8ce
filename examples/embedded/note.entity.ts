import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('notes')
export class Note {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') companyId!: string;
  @Column('text') author!: string;
  @Column('text') text!: string;
}
